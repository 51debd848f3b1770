import { apiUrl, get } from "../api.js";
import { h, section } from "../dom.js";
import { filters } from "../filters.js";
import { t } from "../i18n.js";
import { blogList, pager, postList, postSource } from "../lists.js";
import { emptyNotice, errorNotice } from "../notices.js";
import { changed, filtersOf, href } from "../state.js";
import { topicMap } from "./topic-map.js";

const TABS = { blogs: blogsTab, posts: postsTab, map: mapTab };

export async function search(state, signal) {
  const tab = Object.hasOwn(TABS, state.tab) ? state.tab : "blogs";
  const asked = { q: state.q, ...filtersOf(state) };
  const [body, { languages }] = await Promise.all([
    TABS[tab](state, asked, signal).catch((error) => {
      // If there is a collection, only the ranking can be missing.
      if (error.code === "nothing_indexed") return errorNotice({ code: "not_ranked" }, state);
      if (error.code !== "bad_request") throw error;
      return errorNotice(error, state); // Under the filters, since one of them may be at fault.
    }),
    get("collection", {}, signal),
  ]);
  const controls = h(
    "div",
    { class: "controls" },
    tabs(state, tab),
    filters(state, languages, { ranked: tab !== "posts" }),
  );
  return { title: state.q, feed: feedUrl(asked), content: [controls, body] };
}

const feedUrl = (asked) => apiUrl("search", { ...asked, ranker: null, format: "atom" });

function tabs(state, current) {
  const tab = (name) =>
    h(
      "a",
      {
        id: `tab-${name}`,
        href: href(changed(state, { tab: name !== "blogs" && name })),
        "aria-current": name === current && "page",
      },
      t.tabs[name],
    );
  return h("nav", { class: "tabs", "aria-label": t.views }, Object.keys(TABS).map(tab));
}

function blogsTab(state, asked, signal) {
  return resultsTab(
    "search",
    state,
    asked,
    signal,
    (found) =>
      found.blogs.length && [tally(t.blogsFound(found.total, state.q), found), blogList(found.blogs, state)],
  );
}

function postsTab(state, asked, signal) {
  return resultsTab(
    "posts",
    state,
    { ...asked, ranker: null },
    signal,
    (found) =>
      found.posts.length && [
        tally(t.postsFound(found.total, state.q), found),
        h("h2", { class: "unseen" }, t.tabs.posts),
        postList(found.posts, null, postSource),
      ],
  );
}

async function mapTab(state, asked, signal) {
  const graph = await get("graph/topics", asked, signal);
  return graph.blogs.length
    ? [h("h1", { class: "tally" }, t.mapHint(state.q)), topicMap(graph, state)]
    : emptyNotice(state, 0);
}

async function resultsTab(path, state, asked, signal, draw) {
  const [found, related] = await Promise.all([
    get(path, { ...asked, page: state.page }, signal),
    get("related", { q: state.q }, signal).catch(() => ({ topics: [] })),
  ]);
  const results = draw(found);
  return h(
    "div",
    { class: "columns" },
    h("div", {}, results ? [results, pager(found, state)] : emptyNotice(state, found.total)),
    h("aside", { class: "stack" }, relatedTopics(related.topics, state), takeAway(path, asked, found.total)),
  );
}

const tally = (text, { also }) =>
  h("h1", { class: "tally" }, text, also.length > 0 && ` · ${t.also(also.join(", "))}`);

function relatedTopics(topics, state) {
  const chip = ({ label }) => h("li", {}, h("a", { href: href(changed(state, { q: label })) }, label));
  return topics.length > 0 && section(t.related, h("ul", { class: "chips" }, topics.map(chip)));
}

function takeAway(path, asked, total) {
  const offer = (address, label, hint) => h("li", {}, h("a", { href: address }, label), h("small", {}, hint));
  return section(
    t.takeAway,
    h(
      "ul",
      { class: "entries" },
      total > 0 && offer(apiUrl(path, { ...asked, format: "opml" }), t.opml, t.opmlHint),
      offer(feedUrl(asked), t.atom, t.atomHint),
    ),
  );
}
