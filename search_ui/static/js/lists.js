// Lists of blogs, posts and topics, and the way through their pages.

import { shareRing, yearChart } from "./charts.js";
import { h, highlighted, outbound } from "./dom.js";
import { address, day, month, nameOf, titleOf } from "./format.js";
import { t } from "./i18n.js";
import { tick } from "./kept.js";
import { pastTheEnd } from "./notices.js";
import { badges, blogLink } from "./sites.js";
import { filtersOf, href, linkTo } from "./state.js";

const DEEPEST_RESULT = 1000; // As far as a search pages.

/** In `shared`, `sites` has each blog's standing by its address, and `fits` the name of each kind of fit. */
export function blogList(blogs, shared) {
  return h(
    "ol",
    { class: "blogs" },
    blogs.map((blog) => h("li", {}, blogResult(blog, shared))),
  );
}

export const likeLink = (blog) => h("a", { href: href({ q: `like:${blog.key}` }) }, t.moreLikeThis);

function blogResult(blog, { sites, state, span, fits }) {
  const site = sites.get(blog.url);
  const { why, history } = blog;
  const allPosts = href({ blog: blog.url, q: state.q, ...filtersOf(state) });
  const lastPost = site?.last_post ?? blog.last_post;
  const undated = why.posts - history.reduce((sum, period) => sum + period.posts, 0);
  return h(
    "article",
    { class: "blog" },
    h(
      "header",
      {},
      h(
        "div",
        { class: "named" },
        h("h2", { class: "clamp", lang: blog.language }, outbound(blog.url, {}, nameOf(blog))),
        tick(blog),
      ),
      h(
        "div",
        { class: "facts" },
        h("bdi", {}, address(blog.url)),
        lastPost && h("span", {}, t.lastPost(month(lastPost))),
        h(
          "span",
          { class: "facts" },
          blog.feed_url ? outbound(blog.feed_url, {}, t.feed) : h("span", {}, t.noFeed),
          h("a", { href: href({ blog: blog.url }) }, t.about),
          likeLink(blog),
        ),
      ),
    ),
    shareRing(why.posts / why.of),
    yearChart(history, span, undated),
    h(
      "p",
      { class: "verdicts" },
      fits[blog.fit] && h("span", { class: `badge ${blog.fit}` }, fits[blog.fit]),
      badges(site),
      h("span", { class: "why" }, reasons(why)),
    ),
    h(
      "div",
      { class: "body" },
      blog.posts.length
        ? postList(blog.posts, blog.language)
        : h("p", { class: "quiet clamp" }, blog.description),
      why.posts > blog.posts.length && h("a", { class: "more", href: allPosts }, t.allPosts(why.posts)),
    ),
  );
}

function reasons(why) {
  const parts = [
    why.named && t.whyName,
    why.posts ? t.whyPosts(why.posts, why.of) : !why.named && t.whyBasis[why.basis](why.related.join(", ")),
    why.posts && why.related.length && t.whyNear(why.related.join(", ")),
    why.tagged && t.whyTagged(why.tagged),
    why.cited_by && t.whyCited(why.cited_by),
    why.no_fit && t.whyNoFit[why.no_fit],
  ];
  return parts.filter(Boolean).join(" · ");
}

/** `source(post)` may add a line that says where the post is from. */
export function postList(posts, language, source = () => null) {
  const item = (post) =>
    h(
      "li",
      { class: "post" },
      h(
        "header",
        {},
        h("h3", { class: "clamp", lang: language }, outbound(post.url, {}, titleOf(post))),
        post.published && h("time", { datetime: post.published }, day(post.published)),
      ),
      source(post),
      h("p", { class: "clamp", lang: language }, highlighted(post.preview, post.highlights)),
    );
  return h("ol", { class: "posts" }, posts.map(item));
}

export function postSource(post) {
  const blog = { url: post.blog_url, title: post.blog_title };
  const since = post.unreachable_since;
  const mark = since && h("span", { class: "badge alarm" }, t.unreachableSince(day(since)));
  return h("div", { class: "facts" }, tick(blog), blogLink(blog), h("bdi", {}, address(blog.url)), mark);
}

/** Takes topics by falling weight. Shows them in alphabetical order, the earlier ones larger. */
export function topicCloud(topics, link, hint) {
  const weight = (topic) => (1 - topics.indexOf(topic) / topics.length) ** 3;
  const item = (topic) =>
    h("li", {}, h("a", { href: link(topic), title: hint(topic), "--weight": weight(topic) }, topic.label));
  return h("ul", { class: "cloud" }, topics.toSorted((a, b) => a.label.localeCompare(b.label)).map(item));
}

/** On a page past the end, the way back. Its links also make the `changes`. */
export function pager({ page, size, total }, changes = {}, deepest = DEEPEST_RESULT) {
  const pages = Math.ceil(Math.min(total, deepest) / size);
  if (page > Math.max(pages, 1)) return pastTheEnd();
  const link = (to, rel, label) =>
    h("a", { class: "button", rel, ...linkTo({ ...changes, page: to > 1 && to }) }, label);
  return (
    pages > 1 &&
    h(
      "nav",
      { class: "pager", "aria-label": t.pages },
      page > 1 && link(page - 1, "prev", t.previous),
      h("span", {}, t.page(page, pages)),
      page < pages && link(page + 1, "next", t.next),
    )
  );
}
