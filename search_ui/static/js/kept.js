// What the reader keeps in this browser: ticked blogs and saved searches.

import { h, redraw } from "./dom.js";
import { nameOf } from "./format.js";
import { t } from "./i18n.js";
import { recall, remember } from "./preferences.js";
import { href } from "./state.js";

/** A list of strings, read afresh each time, since another tab may have changed it. */
function keptList(name) {
  const all = () => (recall(name) ?? "").split("\n").filter(Boolean);
  return {
    all,
    has: (item) => all().includes(item),
    set(items, kept) {
      const others = all().filter((item) => !items.includes(item));
      remember(name, (kept ? [...others, ...items] : others).join("\n"));
      showTicks();
    },
  };
}

/** Home addresses. */
export const ticked = keptList("ticked");
/** Query strings. */
export const saved = keptList("saved");

export const tick = (blog) =>
  h("input", {
    type: "checkbox",
    class: "tick",
    value: blog.url,
    checked: ticked.has(blog.url),
    title: t.tickHint,
    "aria-label": t.tick(nameOf(blog)),
    onchange: (event) => ticked.set([blog.url], event.target.checked),
  });

/** Bring every box, and the bar that counts them, into line with the list. */
export function showTicks() {
  const urls = ticked.all();
  for (const box of document.querySelectorAll(".tick")) box.checked = urls.includes(box.value);
  const bar = h(
    "div",
    { class: "bar" },
    h("p", {}, t.ticked(urls.length)),
    h("a", { class: "button", href: href({ view: "follow", tab: "ticked" }) }, t.export),
  );
  redraw(document.getElementById("ticks"), urls.length > 0 && bar);
}

addEventListener("storage", showTicks);
