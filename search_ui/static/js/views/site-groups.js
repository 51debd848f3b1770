// The sites that need a look, by group, and verdicts on several at once.

import { reviewButtons, verdictButtons } from "../changes.js";
import { h, redraw, section, tabs } from "../dom.js";
import { address, number } from "../format.js";
import { t } from "../i18n.js";
import { pager } from "../lists.js";
import { errorNotice } from "../notices.js";
import { askAsOwner } from "../owner.js";
import { siteRow, standing } from "../sites.js";
import { href, linkTo, update } from "../state.js";

const DEEPEST_SITE = 10_000;

export async function siteGroups(state, signal) {
  const group = Object.hasOwn(t.groups, state.group) ? state.group : "failing";
  const [tabsPlace, listPlace] = [h("div", { class: "controls" }), h("div")];
  const element = section(t.sites, finder(state), tabsPlace, listPlace);
  const chosen = new Set();
  let showChosen;

  /** Resolves to whether there is no site at all. */
  async function refresh() {
    const parameters = { group, page: state.page, find: state.find };
    const found = await askAsOwner("sites", { parameters, signal }).catch((error) => ({ error }));
    const { error, counts } = found;
    element.hidden = error ? error.code === "nothing_indexed" : !state.find && !hasAny(counts);
    redraw(tabsPlace, counts && groupTabs(counts));
    redraw(listPlace, error ? errorNotice(error, state) : list(found));
    return element.hidden;
  }

  /** The list may have been drawn again since the click. */
  function clear() {
    chosen.clear();
    showChosen();
  }

  function groupTabs(counts) {
    const tab = ([name, label]) => [
      name,
      [label, " ", h("small", {}, number(counts[name]))],
      linkTo({ view: "manage", group: name }),
    ];
    return tabs(t.sites, group, Object.entries(t.groups).map(tab));
  }

  function list(found) {
    const { parts, show } = choosable(found, chosen, clear);
    showChosen = show;
    const none = found.page === 1 && h("p", { class: "quiet" }, t.emptyGroup);
    return [found.sites.length ? parts : none, pager(found, { view: "manage" }, DEEPEST_SITE)];
  }

  return { element, update: refresh, isEmpty: await refresh() };
}

/** Narrows every group. Before one has been chosen, it looks among all blogs. */
function finder(state) {
  const submit = (event) => {
    event.preventDefault();
    update(
      { view: "manage", group: state.group ?? "all", find: event.target.elements.find.value.trim() },
      true,
    );
  };
  const field = {
    id: "find",
    name: "find",
    type: "text",
    value: state.find,
    maxlength: 100,
    autocomplete: "off",
  };
  return h(
    "form",
    { class: "field", role: "search", "aria-label": t.findSite, onsubmit: submit },
    h("input", { ...field, placeholder: t.findSite, "aria-label": t.findSite }),
    h("button", { id: "find-button" }, t.find),
  );
}

const hasAny = (counts) => Object.values(counts).some(Boolean);

/** Only a suspect comes with its `neighbours`. */
function review(site, neighbours) {
  const link = ({ site, is_suspect }) =>
    h("a", { href: href({ blog: site }), class: is_suspect ? "badge alarm" : "badge" }, h("bdi", {}, site));
  const line = (name) =>
    neighbours[name].length > 0 &&
    h("div", { class: "facts" }, h("span", {}, t.neighbours[name]), neighbours[name].map(link));
  return (
    neighbours && h("div", { class: "review" }, line("links_to"), line("linked_from"), reviewButtons(site))
  );
}

/** `chosen` holds the keys of the selected sites. `onTaken` hears of each verdict on them. */
function choosable({ sites, neighbours }, chosen, onTaken) {
  for (const key of chosen) if (!sites.some((site) => site.key === key)) chosen.delete(key);
  const count = h("span", { id: "chosen", class: "quiet", role: "status" });
  const buttons = h("div", { class: "actions" });
  const boxFor = (some, attributes) => {
    const choose = ({ target }) => {
      for (const { key } of some) chosen[target.checked ? "add" : "delete"](key);
      show();
    };
    return h("input", { type: "checkbox", onchange: choose, ...attributes });
  };
  const all = boxFor(sites, { id: "choose-all" });
  const boxes = sites.map((site) =>
    boxFor([site], { id: `choose-${site.key}`, "aria-label": t.choose(address(site.url)) }),
  );

  function show() {
    const some = sites.filter((site) => chosen.has(site.key));
    boxes.forEach((box, i) => (box.checked = some.includes(sites[i])));
    all.checked = some.length === sites.length;
    all.indeterminate = some.length > 0 && !all.checked;
    count.textContent = some.length ? t.chosen(some.length) : "";
    redraw(buttons, count, verdictButtons(some, onTaken));
  }

  show();
  const parts = [
    h("div", { class: "toolbar" }, h("label", {}, all, t.chooseAll), buttons),
    h(
      "ul",
      { class: "sites" },
      sites.map((site, i) =>
        h("li", {}, siteRow(site, boxes[i], standing(site), review(site, neighbours[site.site]))),
      ),
    ),
  ];
  return { parts, show };
}
