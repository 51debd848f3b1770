// The address holds the whole state of the page, so Back, reloading and sharing work.

import { recall, remember } from "./preferences.js";

const FILTERS = ["language", "since", "until", "active", "ranker"];

export const currentState = () => Object.fromEntries(new URLSearchParams(location.search));

export const filtersOf = (state) => Object.fromEntries(FILTERS.map((name) => [name, state[name]]));

export const isFiltered = ({ language, since, until, active }) =>
  Boolean(language || since || until || active);

/** Whether a query could be a web address. */
export const isAddress = (q) => /^(?![a-z]+:(?!\/\/))[^\s"]+\.[^\s"]+$/i.test(q?.trim() ?? "");

/** The same search, with the limits that were typed into its query moved to its filters. */
export const withLimits = (state, { text, language, since, until }) => ({
  ...state,
  q: text,
  language,
  since,
  until,
});

export function queryString(values) {
  const text = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return text && `?${text}`;
}

export const href = (state) => `./${queryString(state)}`;

/** The same search with some values changed, from its first page. */
export const changed = (state, changes) => ({ ...state, page: null, mentions: null, ...changes });

// Where the reader left each entry of the history. The browser would restore it before the results are back.
let entry;
const leave = () => remember(`scroll:${entry}`, scrollY, "sessionStorage");

function arrive() {
  entry = history.state?.entry ?? String(Math.random());
  history.replaceState({ entry }, "");
  return Number(recall(`scroll:${entry}`, "sessionStorage"));
}

/** With `stay`, the page changes where the reader is, and not from its top. */
export function go(address, stay = false) {
  leave();
  if (new URL(address, location.href).href !== location.href) history.pushState(null, "", address);
  arrive();
  dispatchEvent(new CustomEvent("statechange", { detail: stay ? scrollY : 0 }));
}

/** Call `render(scroll)` at each change of state. */
export function watchState(render) {
  history.scrollRestoration = "manual";
  addEventListener("statechange", (event) => render(event.detail));
  addEventListener("popstate", () => {
    leave();
    render(arrive());
  });
  addEventListener("pagehide", leave);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    const address = link?.getAttribute("href");
    const plain = !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
    if (plain && /^\.\/(\?|$)/.test(address ?? "")) {
      event.preventDefault();
      go(address, link.hasAttribute("data-stay"));
    }
  });
  render(arrive());
}
