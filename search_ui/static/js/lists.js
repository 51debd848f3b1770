// Lists of blogs, posts and topics, and the way through their pages.

import { shareRing, yearChart, yearSpan } from "./charts.js";
import { h, highlighted, outbound } from "./dom.js";
import { address, day, month, nameOf, titleOf } from "./format.js";
import { t } from "./i18n.js";
import { href } from "./state.js";

const DEEPEST_RESULT = 1000; // As far as the API pages.

export const blogLink = (blog, attributes = {}) =>
  h("a", { href: href({ blog: blog.url }), ...attributes }, h("bdi", {}, nameOf(blog)));

export function blogList(blogs, state) {
  const span = yearSpan(blogs.map((blog) => blog.history));
  return h(
    "ol",
    { class: "blogs" },
    blogs.map((blog) => h("li", {}, blogResult(blog, span, state))),
  );
}

function blogResult(blog, span, state) {
  const { why } = blog;
  const { q, since, until, ranker } = state; // The other filters choose blogs, not posts.
  const allPosts = href({ blog: blog.url, q, since, until, ranker });
  return h(
    "article",
    { class: "blog" },
    h(
      "header",
      {},
      h("h2", { class: "clamp", lang: blog.language }, outbound(blog.url, {}, nameOf(blog))),
      h(
        "div",
        { class: "facts" },
        h("bdi", {}, address(blog.url)),
        blog.last_post && h("span", {}, t.lastPost(month(blog.last_post))),
        h(
          "span",
          { class: "facts" },
          blog.feed_url && outbound(blog.feed_url, {}, t.feed),
          h("a", { href: href({ blog: blog.url }) }, t.about),
        ),
      ),
    ),
    shareRing(why.posts / why.of),
    yearChart(blog.history, span),
    h("p", { class: "why" }, reasons(why)),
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
    why.posts && t.whyPosts(why.posts, why.of),
    why.named && t.whyName,
    why.related.length && t.whyRelated(why.related.join(", ")),
    why.tagged && t.whyTagged(why.tagged),
    why.cited_by && t.whyCited(why.cited_by),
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

export const postSource = (post) =>
  h(
    "div",
    { class: "facts" },
    blogLink({ url: post.blog_url, title: post.blog_title }),
    h("bdi", {}, address(post.blog_url)),
  );

/** Takes topics by falling weight. Shows them in alphabetical order, the earlier ones larger. */
export function topicCloud(topics, link, hint) {
  const weight = (topic) => (1 - topics.indexOf(topic) / topics.length) ** 3;
  const item = (topic) =>
    h("li", {}, h("a", { href: link(topic), title: hint(topic), "--weight": weight(topic) }, topic.label));
  return h("ul", { class: "cloud" }, topics.toSorted((a, b) => a.label.localeCompare(b.label)).map(item));
}

export function pager({ page, size, total }, state) {
  const pages = Math.ceil(Math.min(total, DEEPEST_RESULT) / size);
  const link = (to, rel, label) =>
    h("a", { class: "button", rel, href: href({ ...state, page: to > 1 && to }) }, label);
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
