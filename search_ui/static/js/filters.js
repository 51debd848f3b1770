// The filters and the choice of ranker. Each change is a new address.

import { h } from "./dom.js";
import { day, languageName } from "./format.js";
import { t } from "./i18n.js";
import { changed, go, href } from "./state.js";

const PAST_MONTHS = [1, 12, 60];

export function filters(state, languages, { ranked }) {
  const set = (changes) => go(href(changed(state, changes)));
  const codes = new Set([...languages.map(({ code }) => code), state.language].filter(Boolean));
  const languageOptions = [["", t.anyLanguage], ...[...codes].map((code) => [code, languageName(code)])];
  const rankerOptions = Object.entries(t.rankers).map(([name, label]) => [
    name === "interest" ? "" : name,
    label,
  ]);
  return h(
    "div",
    { class: "filters", role: "group", "aria-label": t.filters },
    choice("language", languageOptions, state, set),
    dates(state, set),
    h(
      "label",
      { class: classes(state.active === "true") },
      h("input", {
        id: "filter-active",
        type: "checkbox",
        checked: state.active === "true",
        onchange: (event) => set({ active: event.target.checked }),
      }),
      t.active,
    ),
    ranked && choice("ranker", rankerOptions, state, set),
  );
}

const classes = (isSet) => (isSet ? "filter set" : "filter");

function choice(name, options, state, set) {
  const chosen = options.find(([value]) => value === state[name])?.[0];
  return h(
    "span",
    { class: classes(chosen) },
    h(
      "select",
      {
        id: `filter-${name}`,
        "aria-label": t[name],
        onchange: (event) => set({ [name]: event.target.value }),
      },
      options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
    ),
  );
}

function rangeText({ since, until }) {
  if (since && until) return `${day(since)} – ${day(until)}`;
  if (since) return t.since(day(since));
  return until ? t.until(day(until)) : null;
}

function dates(state, set) {
  const range = rangeText(state);
  const summary = h("summary", { id: "filter-dates", class: classes(range) }, range ?? t.anyTime);
  const preset = (label, from) => h("a", { href: href(changed(state, { since: from, until: null })) }, label);
  const field = (name, label) =>
    h("label", {}, label, h("input", { type: "date", name, value: state[name], max: "9999-12-31" }));
  const apply = (event) => {
    event.preventDefault();
    summary.focus();
    set(Object.fromEntries(new FormData(event.target)));
  };
  const closeOnEscape = (event) => {
    if (event.key !== "Escape") return;
    event.currentTarget.open = false;
    summary.focus();
  };
  return h(
    "details",
    { onkeydown: closeOnEscape },
    summary,
    h(
      "div",
      { class: "popup" },
      preset(t.anyTime, null),
      PAST_MONTHS.map((months) => preset(t.pastMonths(months), monthsAgo(months))),
      h(
        "form",
        { onsubmit: apply },
        field("since", t.from),
        field("until", t.to),
        h("button", { class: "button" }, t.apply),
      ),
    ),
  );
}

function monthsAgo(months) {
  const date = new Date();
  date.setUTCMonth(date.getUTCMonth() - months);
  return date.toISOString().slice(0, 10);
}

export function closePopupsOnOutsideClick() {
  document.addEventListener("click", (event) => {
    for (const popup of document.querySelectorAll("details[open]")) popup.open = popup.contains(event.target);
  });
}
