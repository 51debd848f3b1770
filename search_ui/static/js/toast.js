// A line about an action, which leaves the page as it is.

import { ApiError } from "./api.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";

const SHOWN_MS = 5000;

let timer;

/** With a `detail`, which is the server's English, it stays until it is closed. */
export function toast(text, detail) {
  const place = document.getElementById("toast");
  const close = () => place.replaceChildren();
  place.replaceChildren(
    h(
      "div",
      { class: "bar" },
      h("p", {}, text, detail && h("small", { lang: "en" }, detail)),
      h("button", { class: "link", type: "button", onclick: close }, t.close),
    ),
  );
  clearTimeout(timer);
  if (!detail) timer = setTimeout(close, SHOWN_MS);
}

/** Resolves to whether `action` worked. */
export async function orSayWhy(action) {
  try {
    await action();
    return true;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    toast(error.code === "bad_request" ? t.refused : t.errors[error.code].join(". "), error.message);
    return false;
  }
}
