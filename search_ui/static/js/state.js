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

const LIMITS = { language: "lang", since: "since", until: "until" }; // Each with its operator in a query.
const limitedQuery = ({ q, language, since, until }) => queryString({ q, language, since, until });
let lastRead = {};

/** Only the server reads a query. Its `reading` lets a later change move the typed limits to the filters. */
export function noteReading(state, reading) {
  lastRead = { query: limitedQuery(state), reading };
}

/** The address of the current state with some values changed. It is a first page unless they name another. */
function changed(changes) {
  const state = currentState();
  const paging = "page" in changes ? {} : { page: null, mentions: null };
  const isRewritten = ["q", ...Object.keys(LIMITS)].some((name) => name in changes);
  if (!isRewritten || lastRead.query !== limitedQuery(state))
    return href({ ...state, ...paging, ...changes });
  const next = { ...withLimits(state, lastRead.reading), ...paging, ...changes };
  if (next.q) return href(next);
  // With no words there would be no search, so limits alone stay in the query.
  const typed = Object.entries(LIMITS).map(([name, operator]) => next[name] && `${operator}:${next[name]}`);
  return href({ ...next, q: typed.filter(Boolean).join(" "), language: null, since: null, until: null });
}

// Controls use these two, never the state that they were drawn from: that is outdated while a change loads.

export const update = (changes, stay) => go(changed(changes), stay);

/** The attributes of a link. */
export const linkTo = (changes) => ({
  href: changed(changes),
  onclick: ({ currentTarget }) => currentTarget.setAttribute("href", changed(changes)),
});

// Where the reader left each entry of the history. The browser would restore it before the results are back.
let entry;
const leave = () => remember(`scroll:${entry}`, scrollY, "sessionStorage");

function arrive() {
  entry = history.state?.entry ?? String(Math.random());
  history.replaceState({ entry }, "");
  return Number(recall(`scroll:${entry}`, "sessionStorage"));
}

/** With `stay`, the page changes where the reader is, and what they have typed stays. */
export function go(address, stay = false) {
  leave();
  if (new URL(address, location.href).href !== location.href) history.pushState(null, "", address);
  arrive();
  dispatchEvent(new CustomEvent("statechange", { detail: { scroll: stay ? undefined : 0 } }));
}

/** Call `render(scroll)` at each change of state. */
export function watchState(render) {
  history.scrollRestoration = "manual";
  addEventListener("statechange", (event) => render(event.detail.scroll));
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
