import { get } from "../api.js";
import { addBlogs, takedownButton, verdictButtons } from "../changes.js";
import { monthChart } from "../charts.js";
import { figures, h, outbound, section } from "../dom.js";
import { address, languageName, month, nameOf, number } from "../format.js";
import { t, wordsFor } from "../i18n.js";
import { tick } from "../kept.js";
import { likeLink, pager, postList, topicCloud } from "../lists.js";
import { emptyNotice, errorNotice } from "../notices.js";
import { isOwner } from "../owner.js";
import { blogLink, reasons, standing } from "../sites.js";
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
  const { topics, history, undated } = profile;
  const inBlog = (topic) => href({ blog: profile.url, q: topic.label });
  // A reader who has searched the blog wants the posts first.
  const overview = !state.q &&
    !state.page && [
      topics.length > 0 &&
        section(
          t.topics,
          topicCloud(topics, inBlog, (topic) => t.posts(topic.posts)),
        ),
      profile.post_count > 0 &&
        section(
          t.history,
          history.length > 0 && monthChart(history),
          undated > 0 && h("p", { class: "quiet" }, t.undatedPosts(undated)),
        ),
    ];
  return {
    title: nameOf(profile),
    staleAfter: ["jobs"],
    content: [
      heading(profile),
      h(
        "div",
        { class: "columns" },
        h("div", { class: "stack" }, overview, profile.post_count > 0 && posts(profile, found, state)),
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
    h(
      "div",
      { class: "named" },
      h("h1", { class: "title clamp", lang: language }, nameOf(profile)),
      profile.post_count > 0 && tick(profile),
    ),
    profile.description && h("p", { lang: language }, profile.description),
    h(
      "div",
      { class: "facts" },
      outbound(url, {}, h("bdi", {}, address(url))),
      profile.feed_url && outbound(profile.feed_url, {}, t.feed),
      h("a", { href: href({ view: "links", host: profile.site }) }, t.linkGraph),
      profile.similar.length > 0 && likeLink(profile),
    ),
    figures([
      [t.postCount, profile.post_count > 0 && number(profile.post_count)],
      [t.firstPost, profile.first_post && month(profile.first_post)],
      [t.latestPost, profile.last_post && month(profile.last_post)],
      [t.language, language && languageName(language)],
    ]),
    standing(profile),
    isOwner() &&
      h(
        "div",
        { class: "actions" },
        profile.standing === "uncrawled" &&
          h("button", { class: "button", type: "button", onclick: () => addBlogs([url]) }, t.addThis),
        verdictButtons([profile]),
      ),
  );
}

function posts(profile, found, state) {
  const submit = (event) => {
    event.preventDefault();
    go(href({ blog: profile.url, q: event.target.elements.q.value.trim() }));
  };
  const field = {
    id: "within",
    type: "text",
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
  const { say, about } = wordsFor(found.reading);
  return section(
    state.q ? say.postsFound(found.total, about) : t.latestPosts,
    form,
    found.total > 0 &&
      isFiltered(state) &&
      h("p", { class: "quiet" }, h("a", { href: href({ blog: profile.url, q: state.q }) }, t.clearFilters)),
    found.total
      ? [postList(found.posts, profile.language, takedownButton), pager(found)]
      : emptyNotice(state, found),
  );
}

const entries = (items, draw) =>
  h(
    "ul",
    { class: "entries" },
    items.map((item) => h("li", {}, draw(item))),
  );

const tickable = (blog) => h("div", { class: "named" }, blogLink(blog, { class: "clamp" }), tick(blog));

function similar(profile) {
  const draw = (other) => [tickable(other), h("small", {}, address(other.url))];
  return profile.similar.length > 0 && section(t.similar, entries(profile.similar, draw));
}

function citations(profile) {
  const draw = (citing) => [
    tickable(citing),
    h(
      "small",
      {},
      citing.anchors.map((anchor) => [h("q", {}, h("bdi", {}, anchor)), " "]),
    ),
    citing.blogroll && h("small", {}, t.blogroll),
  ];
  const unlisted = profile.cited_by - profile.citations.length;
  return section(
    t.citedBy,
    profile.citations.length > 0 && entries(profile.citations, draw),
    unlisted > 0 && h("p", { class: "quiet" }, t.moreCiting(unlisted)),
    profile.uncounted_links > 0 && h("p", { class: "quiet" }, t.uncountedLinks(profile.uncounted_links)),
    !profile.cited_by &&
      !profile.citations.length &&
      !profile.uncounted_links &&
      h("p", { class: "quiet" }, t.uncited),
  );
}

function mirrors(profile) {
  const draw = (mirror) => [
    blogLink({ url: mirror.url }), // Its title is the original's.
    h("small", {}, t.grades[mirror.mirror_grade]),
    reasons(mirror.grounds),
  ];
  return profile.mirrors.length > 0 && section(t.mirrors, entries(profile.mirrors, draw));
}
