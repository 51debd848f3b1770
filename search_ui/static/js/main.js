// Draws the view that the address asks for.

import { ApiError } from "./api.js";
import { h } from "./dom.js";
import { closePopupsOnOutsideClick } from "./filters.js";
import { switchLanguage, translateFrame } from "./i18n.js";
import { errorNotice } from "./notices.js";
import { watchTheme } from "./preferences.js";
import { watchSearchBox } from "./search-box.js";
import { currentState, filtersOf, go, href, watchState } from "./state.js";
import { blog } from "./views/blog.js";
import { home } from "./views/home.js";
import { links } from "./views/links.js";
import { search } from "./views/search.js";

const element = (id) => document.getElementById(id);
const main = element("main");
let drawing;

/** A view takes (state, signal) and resolves to { content, title?, feed? }. */
function viewFor(state) {
  if (state.view === "links") return links;
  if (state.blog) return blog;
  return state.q?.trim() ? search : home;
}

async function render(scroll) {
  drawing?.abort();
  const { signal } = (drawing = new AbortController());
  const state = currentState();
  const view = viewFor(state);
  element("q").value = view === search ? state.q : "";
  main.ariaBusy = "true";
  const page = await view(state, signal).catch((error) => {
    if (!(error instanceof ApiError)) throw error;
    return { content: errorNotice(error, state) };
  });
  if (signal.aborted) return;

  const focused = document.activeElement;
  document.body.dataset.view = view.name;
  main.replaceChildren(h("div", {}, page.content));
  if (view !== home) promoteNotice();
  main.ariaBusy = "false";
  describe(page, view);
  if (view === home && focused === document.body) element("q").focus({ preventScroll: true });
  else if (!focused.isConnected) (element(focused.id) ?? main).focus({ preventScroll: true });
  scrollTo(0, scroll ?? 0);
}

/** Where a notice stands in for the whole page, its title is the page's heading. */
function promoteNotice() {
  const title = main.querySelector("h1") ? null : main.querySelector(".notice h2");
  title?.replaceWith(h("h1", {}, title.textContent));
}

/** Tell the browser, feed readers and screen readers what is now shown. */
function describe({ title, feed }, view) {
  document.title = title ? `${title} – blogspider` : "blogspider";
  element("links").ariaCurrent = view === links ? "page" : null;
  element("feed")?.remove();
  if (feed)
    document.head.append(
      h("link", { id: "feed", rel: "alternate", type: "application/atom+xml", title, href: feed }),
    );
  element("announcer").textContent = main.querySelector("h1, .notice h2")?.textContent ?? "";
}

history.scrollRestoration = "manual"; // The browser would restore it before the results are back.
document.body.dataset.view = viewFor(currentState()).name;
translateFrame();
watchTheme(element("theme"));
closePopupsOnOutsideClick();
element("skip").addEventListener("click", () => main.focus());
element("language").addEventListener("click", () => {
  switchLanguage();
  translateFrame();
  render(scrollY);
});
watchSearchBox(element("search"), (q) => {
  const state = currentState();
  const kept = viewFor(state) === search && q ? { tab: state.tab, ...filtersOf(state) } : {};
  go(href({ q, ...kept }));
});
watchState(render);
