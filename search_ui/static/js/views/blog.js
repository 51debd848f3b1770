import { get } from "../api.js";
import { monthChart } from "../charts.js";
import { h, outbound, section } from "../dom.js";
import { address, languageName, month, nameOf, number } from "../format.js";
import { t } from "../i18n.js";
import { blogLink, pager, postList, topicCloud } from "../lists.js";
import { emptyNotice, errorNotice } from "../notices.js";
import { filtersOf, go, href, isFiltered } from "../state.js";

export async function blog(state, signal) {
  const asked = {
    blog: state.blog,
    q: state.q,
    page: state.page,
    sort: !state.q && "newest",
    ...filtersOf(state),
  };
  const [profile, found] = await Promise.all([
    get("blog", { url: state.blog }, signal),
    get("posts", asked, signal).catch((error) => ({ error })),
  ]);
  const { topics, history } = profile;
  const inBlog = (topic) => href({ blog: profile.url, q: topic.label });
  // A reader who has searched the blog wants the posts first.
  const overview = !state.q &&
    !state.page && [
      topics.length > 0 &&
        section(
          t.topics,
          topicCloud(topics, inBlog, (topic) => t.posts(topic.posts)),
        ),
      history.length > 0 && section(t.history, monthChart(history)),
    ];
  return {
    title: nameOf(profile),
    content: [
      heading(profile),
      h(
        "div",
        { class: "columns" },
        h("div", { class: "stack" }, overview, posts(profile, found, state)),
        h("aside", { class: "stack" }, similar(profile), citations(profile), mirrors(profile)),
      ),
    ],
  };
}

function heading(profile) {
  const { url, language } = profile;
  return h(
    "header",
    { class: "profile" },
    h("h1", { class: "title clamp", lang: language }, nameOf(profile)),
    profile.description && h("p", { class: "clamp", lang: language }, profile.description),
    h(
      "div",
      { class: "facts" },
      outbound(url, {}, h("bdi", {}, address(url))),
      profile.feed_url && outbound(profile.feed_url, {}, t.feed),
      h("a", { href: href({ view: "links", host: profile.site }) }, t.linkGraph),
    ),
    figures([
      [t.postCount, number(profile.post_count)],
      [t.firstPost, profile.first_post && month(profile.first_post)],
      [t.latestPost, profile.last_post && month(profile.last_post)],
      [t.language, language && languageName(language)],
    ]),
    standing(profile),
  );
}

export function figures(pairs) {
  const figure = ([label, value]) => value && h("div", {}, h("dt", {}, label), h("dd", {}, value));
  return h("dl", { class: "figures" }, pairs.map(figure));
}

export const reasons = (grounds) =>
  h(
    "ul",
    { class: "reasons" },
    grounds.map((ground) => h("li", {}, t.ground(ground))),
  );

function standing(profile) {
  if (!profile.hidden && profile.weight >= 1) return null;
  const signals = profile.spam_signals.map((signal) => t.signals[signal] ?? signal).join(", ");
  return h(
    "div",
    { class: "warning" },
    h("p", {}, h("strong", {}, profile.hidden ? t.hidden : t.demoted), signals && `: ${signals}`),
    profile.mirror_of && h("p", {}, `${t.mirrorOf} `, blogLink({ url: profile.mirror_of })),
    reasons(profile.grounds),
  );
}

function posts(profile, found, state) {
  const submit = (event) => {
    event.preventDefault();
    go(href({ blog: profile.url, q: event.target.elements.q.value.trim() }));
  };
  const field = {
    id: "within",
    name: "q",
    value: state.q,
    maxlength: 300,
    autocomplete: "off",
    enterkeyhint: "search",
  };
  const form = h(
    "form",
    { class: "field", role: "search", "aria-label": t.searchWithin, onsubmit: submit },
    h("input", { ...field, placeholder: t.searchWithin, "aria-label": t.searchWithin }),
    h("button", {}, t.search),
  );
  if (found.error) return section(t.tabs.posts, form, errorNotice(found.error, state));
  return section(
    state.q ? t.postsFound(found.total, state.q) : t.latestPosts,
    form,
    found.total > 0 &&
      isFiltered(state) &&
      h("p", { class: "quiet" }, h("a", { href: href({ blog: profile.url, q: state.q }) }, t.clearFilters)),
    found.posts.length
      ? [postList(found.posts, profile.language), pager(found, state)]
      : emptyNotice(state, found.total),
  );
}

const entries = (items, draw) =>
  h(
    "ul",
    { class: "entries" },
    items.map((item) => h("li", {}, draw(item))),
  );

function similar(profile) {
  const draw = (other) => [blogLink(other, { class: "clamp" }), h("small", {}, address(other.url))];
  return profile.similar.length > 0 && section(t.similar, entries(profile.similar, draw));
}

function citations(profile) {
  const draw = (citing) => [
    blogLink(citing, { class: "clamp" }),
    h(
      "small",
      {},
      citing.anchors.map((anchor) => [h("q", {}, h("bdi", {}, anchor)), " "]),
    ),
    citing.blogroll && h("small", {}, t.blogroll),
  ];
  return section(
    t.citedBy,
    profile.citations.length ? entries(profile.citations, draw) : h("p", { class: "quiet" }, t.uncited),
  );
}

function mirrors(profile) {
  const draw = (mirror) => [
    blogLink(mirror),
    h("small", {}, t.grades[mirror.mirror_grade]),
    reasons(mirror.grounds),
  ];
  return profile.mirrors.length > 0 && section(t.mirrors, entries(profile.mirrors, draw));
}
