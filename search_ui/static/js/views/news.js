// What is new on the saved topics, and when their feeds were read.

import { activity, isOver } from "../activity.js";
import { apiUrl, get } from "../api.js";
import { change } from "../changes.js";
import { h, outbound } from "../dom.js";
import { languageName, moment, nameOf } from "../format.js";
import { t } from "../i18n.js";
import { saved } from "../kept.js";
import { postList, postSource } from "../lists.js";
import { notice } from "../notices.js";
import { isOwner } from "../owner.js";
import { go, href } from "../state.js";

const read = (item) => Object.fromEntries(new URLSearchParams(item));

export async function news(signal) {
  const [title, advice] = t.nothingSaved;
  const items = saved.all();
  if (!items.length) return notice(title, h("p", {}, advice));
  return [actions(items.map(read)), await Promise.all(items.map((item) => newsOn(item, signal)))];
}

function actions(topics) {
  const queries = topics.map(({ q, language }) => ["q", language ? `${q} lang:${language}` : q]);
  const link = (format, label) => {
    const address = `${apiUrl("news", { format })}&${new URLSearchParams(queries)}`;
    return h("a", { class: "button", href: address }, label);
  };
  const isChecking = activity.jobs.some((job) => job.command === "refresh" && !isOver(job));
  const check = h(
    "button",
    {
      id: "check-now",
      class: "button primary",
      type: "button",
      "aria-disabled": String(isChecking),
      onclick: () => isChecking || change("refresh", {}),
    },
    isChecking ? t.news.checking : t.news.checkNow,
  );
  return h("div", { class: "actions" }, isOwner() && check, link("atom", t.atom), link("opml", t.opml));
}

async function newsOn(item, signal) {
  const asked = read(item);
  const body = await get("news", asked, signal).then(digestOf, (error) => {
    if (!["bad_request", "not_found"].includes(error.code)) throw error;
    return h("p", { class: "quiet" }, t.errors[error.code][0]); // Else it could never be forgotten.
  });
  const forget = () => {
    saved.set([item], false);
    go(href({ view: "follow", tab: "news" }), true);
  };
  return h(
    "section",
    { class: "news" },
    h(
      "header",
      {},
      h("h2", {}, h("a", { href: href(asked) }, asked.q)),
      asked.language && h("small", {}, languageName(asked.language)),
      h("button", { class: "link", type: "button", onclick: forget }, t.forget),
    ),
    body,
  );
}

function digestOf({ topics: [topic], feeds, posts, cited, rising }) {
  if (!topic.blogs) return h("p", { class: "quiet" }, t.news.noBlogs);
  const facts = [
    topic.new_posts ? t.news.tally(topic.new_posts, topic.blogs, posts.length) : t.news.none(topic.blogs),
    feeds.last_read && t.news.read(moment(feeds.oldest_read), moment(feeds.last_read)),
    feeds.unread > 0 && t.news.unread(feeds.unread),
    feeds.undated > 0 && t.news.undated(feeds.undated),
  ];
  const newcomer = (blog) => [h("a", { href: href({ blog: blog.url }) }, nameOf(blog)), t.news.newcomer];
  const page = ({ url, title, blogs }) => [outbound(url, {}, title), t.news.cited(blogs.map(nameOf))];
  const risen = ({ label, blogs }) => [h("a", { href: href({ q: label }) }, label), t.news.rising(blogs)];
  const findings = [...topic.newcomers.map(newcomer), ...cited.map(page), ...rising.map(risen)];
  const finding = ([link, why]) => h("li", {}, link, h("small", {}, why));
  return [
    h("p", { class: "quiet" }, facts.filter(Boolean).join(" ")),
    posts.length > 0 && postList(posts, null, postSource),
    findings.length > 0 && h("ul", { class: "entries" }, findings.map(finding)),
  ];
}
