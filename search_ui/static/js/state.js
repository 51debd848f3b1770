// The address holds the whole state of the page, so Back, reloading and sharing work.

const FILTERS = ["language", "since", "until", "active", "ranker"];

export const currentState = () => Object.fromEntries(new URLSearchParams(location.search));

export const filtersOf = (state) => Object.fromEntries(FILTERS.map((name) => [name, state[name]]));

export const isFiltered = ({ language, since, until, active }) =>
  Boolean(language || since || until || active);

export function queryString(values) {
  const text = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return text && `?${text}`;
}

export const href = (state) => `./${queryString(state)}`;

/** The same search with some values changed, from its first page. */
export const changed = (state, changes) => ({ ...state, page: null, ...changes });

export function go(address) {
  history.replaceState({ scroll: scrollY }, "");
  if (new URL(address, location.href).href !== location.href) history.pushState(null, "", address);
  dispatchEvent(new Event("statechange"));
}

/** Call `render(scroll)` at each change of state. `scroll` is set when the reader comes back. */
export function watchState(render) {
  addEventListener("statechange", () => render());
  addEventListener("popstate", (event) => render(event.state?.scroll ?? 0));
  addEventListener("pagehide", () => history.replaceState({ scroll: scrollY }, ""));
  document.addEventListener("click", (event) => {
    const address = event.target.closest("a")?.getAttribute("href");
    const plain = !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
    if (plain && /^\.\/(\?|$)/.test(address ?? "")) {
      event.preventDefault();
      go(address);
    }
  });
  render(history.state?.scroll ?? 0);
}
