import { apiUrl, download, get } from "../api.js";
import { yearSpan } from "../charts.js";
import { h, section, tabs } from "../dom.js";
import { filters } from "../filters.js";
import { t, wordsFor } from "../i18n.js";
import { saved } from "../kept.js";
import { blogList, pager, postList, postSource } from "../lists.js";
import { emptyNotice, errorNotice, topicChips } from "../notices.js";
import { siteRow, sitesAt, standing } from "../sites.js";
import { filtersOf, isAddress, linkTo, noteReading, queryString, withLimits } from "../state.js";
import { orSayWhy } from "../toast.js";
import { topicMap } from "./topic-map.js";

const TABS = { blogs: blogsTab, posts: postsTab, map: mapTab };

/** Every tab, link and feed is made from `asked`, so all are the same search. */
export async function search(state, signal) {
  const tab = Object.hasOwn(TABS, state.tab) ? state.tab : "blogs";
  const asked = { q: state.q, ...filtersOf(state) };
  const [{ found, body }, { languages }, named] = await Promise.all([
    TABS[tab](state, asked, signal).catch((error) => {
      if (error.code !== "bad_request") throw error;
      return { body: errorNotice(error, state) }; // Under the filters, since one of them may be at fault.
    }),
    get("collection", {}, signal).catch(() => ({ languages: [] })),
    isAddress(state.q) && get("blog", { url: state.q.trim() }, signal).catch(() => null),
  ]);
  const tabLink = (name) => [name, t.tabs[name], linkTo({ tab: name !== "blogs" && name })];
  const controls = h(
    "div",
    { class: "controls" },
    tabs(t.views, tab, Object.keys(TABS).map(tabLink)),
    filters(inForce(state, found), languages),
  );
  return {
    title: state.q,
    feed: feedUrl(asked),
    staleAfter: (found?.blogs ?? found?.posts)?.length ? ["verdicts"] : ["crawl", "jobs"],
    content: [controls, named ? withSite(named, found, body) : body],
  };
}

const inForce = (state, found) => (found ? withLimits(state, found.reading) : state);

const feedUrl = (asked) => apiUrl("search", { ...asked, format: "atom" });

/** The site whose address was typed comes first, even if searches leave it out. "asp.net" is a topic, though. */
function withSite(site, found, body) {
  const note = standing(site);
  const isFirst = !note && found?.blogs?.[0]?.url === site.url;
  if (isFirst || (site.standing === "uncrawled" && !site.verdict && found?.total)) return body;
  const card = h("div", { class: "named-site" }, section(t.atAddress, siteRow(site, null, note)));
  return [card, (found?.fits ?? found?.total) === 0 ? h("h1", { class: "unseen" }, site.url) : body];
}

async function blogsTab(state, asked, signal) {
  const [found, related] = await resultsFor("search", state, asked, signal);
  const { say, about } = wordsFor(found.reading);
  // The default ranker puts mentions last, and the page folds them away until the reader asks.
  const sorted = found.ranker === "interest";
  const fits = found.blogs.filter((blog) => !sorted || blog.fit !== "mention");
  const mentions = state.mentions ? found.blogs.slice(fits.length) : [];
  const listed = sorted && !state.mentions ? found.fits : found.total;
  const sites = await sitesAt(
    [...fits, ...mentions].map((blog) => blog.url),
    signal,
  );
  const span = yearSpan([...fits, ...mentions].map((blog) => blog.history));
  const list = (blogs) => blogs.length > 0 && blogList(blogs, { sites, state, span, fits: say.fits });
  const reachesMentions = sorted && found.total > found.fits && found.page * found.size >= found.fits;
  const paging = pager({ ...found, total: listed });
  if (found.page > 1 && !fits.length && !mentions.length) return { found, body: paging };
  const heading = say.blogsFound(found.fits, about);
  const isMixed = !sorted && found.total > found.fits;
  const results = [
    found.fits > 0 && tally(isMixed ? t.amongListed(heading, found.total) : heading, found, state),
    found.senses.length > 0 && senseChips(found.senses),
    !found.fits && noResults(found, state),
    list(fits),
    reachesMentions && mentionsFold(found, state),
    list(mentions),
    paging,
  ];
  return { found, body: columns(results, related, takeAway(asked, found)) };
}

function senseChips(senses) {
  const topics = senses.map((label) => ({ label }));
  return h("div", { class: "senses" }, h("p", { class: "quiet" }, t.otherSense), topicChips(topics));
}

function mentionsFold({ total, fits, size, page, reading }, state) {
  const open = Boolean(state.mentions);
  const target = open ? Math.max(1, Math.ceil(fits / size)) : Math.floor(fits / size) + 1;
  const link = linkTo({ mentions: !open, page: target > 1 && target });
  const fold = { id: "mentions", class: "fold", ...link, "aria-expanded": String(open) };
  return h("a", { ...fold, "data-stay": target === page }, wordsFor(reading).say.mentions(total - fits));
}

async function postsTab(state, asked, signal) {
  const [[found, related], blogs] = await Promise.all([
    resultsFor("posts", state, asked, signal),
    get("search", { ...asked, size: 1 }, signal).catch(() => ({ total: 0, fits: 0 })),
  ]);
  const { say, about } = wordsFor(found.reading);
  const results = found.posts.length
    ? [
        tally(say.postsFound(found.total, about), found, state),
        h("h2", { class: "unseen" }, t.tabs.posts),
        postList(found.posts, null, postSource),
        pager(found),
      ]
    : found.total
      ? pager(found)
      : noResults(found, state);
  return { found, body: columns(results, related, takeAway(asked, blogs)) };
}

async function mapTab(state, asked, signal) {
  const found = await answerTo("graph/topics", asked, signal);
  const body = found.blogs.length
    ? [tally(t.mapHint(found.topics[0]), found, state), topicMap(found)]
    : emptyNotice(inForce(state, found), { ...found, total: 1 });
  return { found, body };
}

async function answerTo(path, asked, signal) {
  const found = await get(path, asked, signal);
  if (!signal.aborted) noteReading(asked, found.reading);
  return found;
}

const resultsFor = (path, state, asked, signal) =>
  Promise.all([
    answerTo(path, { ...asked, page: state.page }, signal),
    get("related", { q: state.q }, signal).catch(() => ({ topics: [] })),
  ]);

const columns = (results, { topics }, offers) =>
  h(
    "div",
    { class: "columns" },
    h("div", {}, results),
    h("aside", { class: "stack" }, topics.length > 0 && section(t.related, topicChips(topics)), offers),
  );

/** A topic may be saved before any blog fits it. */
const noResults = (found, state) => [
  h("div", { class: "tally-line" }, h("div", {}, readingNote(found)), saveButton(found, state)),
  emptyNotice(inForce(state, found), found),
];

const tally = (text, found, state) => [
  h("div", { class: "tally-line" }, h("h1", { class: "tally" }, text), saveButton(found, state)),
  readingNote(found),
];

/** How the search differs from what was typed, and the way to search that instead. */
function readingNote({ reading, also = [] }) {
  const replaced = reading.changes.filter(({ kind }) => kind !== "meaning");
  const searched = new Set([...also, ...reading.changes.map(({ read }) => read)]);
  const others = [...searched].filter((word) => !replaced.some(({ read }) => read === word));
  const notes = [
    ...replaced.map(({ kind, typed, read }) => t.changes[kind](typed, read)),
    others.length > 0 && t.also(others.join(", ")),
    reading.notice && t.noEncoder,
  ].filter(Boolean);
  const asTyped = reading.as_typed && h("a", linkTo({ q: reading.as_typed }), t.asTyped);
  return (
    notes.length > 0 && h("p", { class: "reading quiet" }, notes.join(" · "), asTyped && [" · ", asTyped])
  );
}

function takeAway(asked, { total, fits }) {
  const offer = (control, hint) => h("li", {}, control, h("small", {}, hint));
  const opml = (label, mentions) => {
    const address = apiUrl("search", { ...asked, mentions, format: "opml" });
    const fetchIt = (event) => {
      event.preventDefault();
      orSayWhy(() => download(address));
    };
    return h("a", { href: address, onclick: fetchIt }, label);
  };
  return section(
    t.takeAway,
    h(
      "ul",
      { class: "entries" },
      fits > 0 && offer(opml(t.opml), t.opmlHint(fits)),
      total > fits && offer(opml(t.opmlWithMentions, true), t.opmlHint(total)),
      offer(h("a", { href: feedUrl(asked) }, t.atom), t.atomHint),
    ),
  );
}

/** Without its dates, since what is saved is looked at week by week. */
function saveButton({ reading: { text, language } }, state) {
  const item = queryString(text ? { q: text, language } : { q: state.q });
  const toggle = ({ target }) => saved.set([item], target.checked);
  const box = h("input", { id: "save", type: "checkbox", checked: saved.has(item), onchange: toggle });
  return h("label", { class: "link", title: t.saveHint }, box, t.saveTopic);
}
