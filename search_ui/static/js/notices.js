// What the page says in place of results. Each notice names a next step.

import { h } from "./dom.js";
import { language, t } from "./i18n.js";
import { changed, href, isFiltered } from "./state.js";

const REMEDIES = {
  nothing_indexed: "blogspider run SEED...",
  not_ranked: "blogspider rank",
  engine_unavailable: "blogspider engine start",
  other_version: "blogspider reindex",
  offline: "blogspider serve",
};
// The server's own words add nothing to these.
const SELF_EXPLAINING = ["nothing_indexed", "not_found"];
const READERS_FAULT = ["bad_request", "not_found"];

export function notice(title, ...children) {
  return h("div", { class: "notice" }, h("h2", {}, title), children);
}

const button = (address, label) => h("a", { class: "button", href: address }, label);

export function errorNotice({ code, message, parameter }, state) {
  const [title, advice] = t.errors[code] ?? t.errors.offline;
  return notice(
    title,
    h("p", {}, (code === "bad_request" && t.parameters[parameter]) || advice),
    REMEDIES[code] && h("code", {}, REMEDIES[code]),
    message &&
      !SELF_EXPLAINING.includes(code) &&
      h(
        "details",
        { open: language === "en" },
        h("summary", {}, t.serverSays),
        h("small", { lang: "en" }, message),
      ),
    READERS_FAULT.includes(code) ? button("./", t.browse) : button(href(state), t.retry),
  );
}

export function emptyNotice(state, total) {
  if (total) return notice(t.pastTheEnd, button(href(changed(state, {})), t.firstPage));
  const { q, tab, blog, ranker } = state;
  return notice(
    t.nothingFound(q ?? ""),
    h("p", {}, isFiltered(state) ? t.filteredHint : t.nothingHint),
    isFiltered(state) ? button(href({ blog, q, tab, ranker }), t.clearFilters) : button("./", t.browse),
  );
}
