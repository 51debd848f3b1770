// The filters and the choice of ranker. Each change is a new address.

import { h } from "./dom.js";
import { day, languageName } from "./format.js";
import { t } from "./i18n.js";
import { linkTo, update } from "./state.js";

const PAST_MONTHS = [1, 12, 60];

export function filters(state, languages) {
  const codes = new Set([...languages.map(({ code }) => code), state.language].filter(Boolean));
  const languageOptions = [["", t.anyLanguage], ...[...codes].map((code) => [code, languageName(code)])];
  const rankerOptions = Object.entries(t.rankers).map(([name, label]) => [
    name === "interest" ? "" : name,
    label,
  ]);
  return h(
    "div",
    { class: "filters", role: "group", "aria-label": t.filters },
    choice("language", languageOptions, state),
    dates(state),
    h(
      "label",
      { class: classes(state.active === "true") },
      h("input", {
        id: "filter-active",
        type: "checkbox",
        checked: state.active === "true",
        onchange: (event) => update({ active: event.target.checked }),
      }),
      t.active,
    ),
    choice("ranker", rankerOptions, state),
  );
}

const classes = (isSet) => (isSet ? "filter set" : "filter");

function choice(name, options, state) {
  const chosen = options.find(([value]) => value === state[name])?.[0];
  return h(
    "span",
    { class: classes(chosen) },
    h(
      "select",
      {
        id: `filter-${name}`,
        "aria-label": t[name],
        onchange: (event) => update({ [name]: event.target.value }),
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

function dates(state) {
  const range = rangeText(state);
  const summary = h("summary", { id: "filter-dates", class: classes(range) }, range ?? t.anyTime);
  const preset = (label, from) => h("a", linkTo({ since: from, until: null }), label);
  const field = (name, label) =>
    h("label", {}, label, h("input", { type: "date", name, value: state[name], max: "9999-12-31" }));
  const apply = (event) => {
    event.preventDefault();
    summary.focus();
    update(Object.fromEntries(new FormData(event.target)));
  };
  return h(
    "details",
    { class: "has-popup" },
    summary,
    h(
      "div",
      { class: "popup", onclick: ({ target }) => target.matches("a") && summary.focus() },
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

/** A popup closes on Escape, and when a click or the focus goes elsewhere. */
export function watchPopups() {
  const open = () => document.querySelector(".has-popup[open]");
  const closeIfOutside = ({ target }) => open()?.contains(target) === false && (open().open = false);
  document.addEventListener("click", closeIfOutside);
  document.addEventListener("focusin", closeIfOutside);
  // Before the date fields see the key, since they keep it to themselves.
  document.addEventListener(
    "keydown",
    (event) => {
      const popup = event.key === "Escape" && open();
      if (!popup) return;
      popup.open = false;
      popup.querySelector("summary").focus();
    },
    { capture: true },
  );
}
