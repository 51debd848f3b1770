// A line about an action, which leaves the page as it is.

import { ApiError } from "./api.js";
import { h, redraw } from "./dom.js";
import { language, t } from "./i18n.js";

const NEWS_MS = 5000;
const FAULT_MS = 15_000;

const place = document.getElementById("toast");
let timer;
let isFault = false;

const close = () => redraw(place);

/** `more` is the advice on a fault. */
export function toast(text, more) {
  isFault = Boolean(more);
  const closer = h("button", { class: "link", type: "button", onclick: close }, t.close);
  redraw(place, h("div", { class: "bar" }, h("p", {}, text, more && h("small", {}, more)), closer));
  closeAfter(isFault ? FAULT_MS : NEWS_MS);
}

/** Not while it is being read. */
function closeAfter(wait) {
  clearTimeout(timer);
  timer = setTimeout(() => (place.matches(":hover, :focus-within") ? closeAfter(wait) : close()), wait);
}

/** A fault is about one attempt, so it ends with the reader's next. */
const endFault = () => isFault && close();
for (const step of ["statechange", "popstate", "input"]) addEventListener(step, endFault);

/** Resolves to whether `action` worked. `refusal` is the advice if the server cannot use what was sent. */
export async function orSayWhy(action, refusal = t.refusedAdvice) {
  endFault();
  try {
    await action();
    return true;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const [title, advice] = error.code === "bad_request" ? [t.refused, refusal] : t.errors[error.code];
    toast(title, (language === "en" && error.code === "bad_request" && error.message) || advice);
    return false;
  }
}
