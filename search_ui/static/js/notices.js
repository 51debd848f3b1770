// What the page says in place of results. Each notice names a next step.

import { activity } from "./activity.js";
import { change } from "./changes.js";
import { h } from "./dom.js";
import { language, t, wordsFor } from "./i18n.js";
import { isOwner } from "./owner.js";
import { href, isFiltered, linkTo } from "./state.js";

// The server's own words add nothing to these.
const SELF_EXPLAINING = ["nothing_indexed", "not_found", "not_owner"];
const READERS_FAULT = ["bad_request", "not_found"];
const NO_FILTERS = { language: null, since: null, until: null, active: null };
const REPAIRS = ["rank", "engine start"];

export function notice(title, ...children) {
  return h("div", { class: "notice" }, h("h2", {}, title), children);
}

const button = (address, label) => h("a", { class: "button", href: address }, label);

const changeButton = (changes, label) => h("a", { class: "button", ...linkTo(changes) }, label);

/** In English, so it is folded away on a page in another language. */
export const serverSays = (message) =>
  h(
    "details",
    { open: language === "en" },
    h("summary", {}, t.serverSays),
    h("small", { lang: "en" }, message),
  );

export function errorNotice({ code, message, parameter, remedy, command }, state) {
  const [title, advice] = t.remedies[remedy] ?? t.errors[code] ?? t.errors.offline;
  const repair = () => change("repair", { command: remedy });
  return notice(
    title,
    h("p", {}, (code === "bad_request" && t.parameters[parameter]) || advice),
    command && h("code", {}, command),
    message && !remedy && !SELF_EXPLAINING.includes(code) && serverSays(message),
    h(
      "div",
      { class: "actions" },
      remedy === "discover" && button(href({ view: "manage", topic: state.q }), t.addBlogs),
      code === "not_found" && state.blog && button(href({ view: "manage", add: state.blog }), t.addThis),
      remedy === "status" && isOwner() && button(href({ view: "manage", group: "all" }), t.seeWhy),
      isOwner() &&
        REPAIRS.includes(remedy) &&
        h("button", { class: "button", type: "button", onclick: repair }, t.runIt),
      parameter === "page" && changeButton({ page: null }, t.firstPage),
      READERS_FAULT.includes(code) ? button("./", t.browse) : button(href(state), t.retry),
    ),
  );
}

export const pastTheEnd = () => notice(t.pastTheEnd, changeButton({ page: null }, t.firstPage));

export function topicChips(topics) {
  const chip = ({ label }) => h("li", {}, h("a", linkTo({ q: label }), label));
  return h("ul", { class: "chips" }, topics.map(chip));
}

/** No result, or none that fits. `found` is the API's answer. */
export function emptyNotice(state, { reading, total, near = [] }) {
  const { q, blog } = state;
  const { say, about, topic } = wordsFor(reading);
  const hint = activity.progress ? t.stillCrawling : isFiltered(state) ? t.filteredHint : t.nothingHint;
  const title = total ? say.noFit(about) : about ? t.nothingFound(about) : t.nothing;
  return notice(
    isFiltered(state) ? t.underFilters(title) : title,
    h("p", {}, hint),
    near.length > 0 && [h("p", {}, t.nearTopics), topicChips(near)],
    h(
      "div",
      { class: "actions" },
      isFiltered(state) && changeButton(NO_FILTERS, t.clearFilters),
      !blog && reading.is_address && button(href({ view: "manage", add: q.trim() }), t.addThis),
      !blog &&
        !(reading.is_address && q.includes("/")) && // "asp.net" is both.
        topic &&
        button(href({ view: "manage", topic, language: reading.language }), t.discoverOn(topic)),
    ),
  );
}
