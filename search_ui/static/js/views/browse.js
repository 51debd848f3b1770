// The directory: all topics in their groups, or the blogs of one topic.

import { apiUrl, ask, get } from "../api.js";
import { h, outbound, section } from "../dom.js";
import { address, month, nameOf, number } from "../format.js";
import { language, t } from "../i18n.js";
import { tick } from "../kept.js";
import { pager } from "../lists.js";
import { notice } from "../notices.js";
import { blogLink } from "../sites.js";
import { go, href } from "../state.js";
import { orSayWhy } from "../toast.js";

const RETRY_MS = 1000;
let texts; // The exported site has the same ones, so they are JSON.

const say = (name, values = {}) => texts[language][name].replace(/{(\w+)}/g, (_, key) => values[key]);
const count = (name, n) => texts[language][name][Number(n !== 1)].replace("{n}", number(n));
const topicLink = (topic) => href({ view: "browse", topic });

export async function browse(state, signal) {
  texts ??= await ask("static/js/text/browse.json", { signal });
  try {
    return { staleAfter: ["verdicts"], ...(await (state.topic ? oneTopic : contents)(state, signal)) };
  } catch (error) {
    const all = h("a", { class: "button", href: href({ view: "browse" }) }, say("title"));
    if (error.code === "not_found") return { content: notice(say("noSuchTopic"), all) };
    if (error.code === "bad_request") return { content: notice(say("title"), h("p", {}, error.message)) };
    if (error.code !== "not_ready") throw error;
    setTimeout(() => signal.aborted || go(location.href, true), RETRY_MS);
    return { title: say("title"), content: notice(say("sorting")) };
  }
}

async function contents(state, signal) {
  const { blogs, groups, new: posts } = await get("directory", {}, signal);
  const topics = groups.flatMap((group) => group.topics).length;
  const summary = say("summary", { blogs: count("blogs", blogs), topics: count("topics", topics) });
  const block = (group) => h("section", {}, h("h2", {}, group.name), topicList(group));
  return {
    title: say("title"),
    content: [
      lead(say("title"), h("p", {}, topics ? summary : say("noTopics"))),
      columns(h("div", { class: "groups" }, groups.map(block)), [
        topics > 0 && (await randomBlog(signal)),
        posts.length > 0 && section(say("new"), h("ol", { class: "entries" }, posts.map(newPost))),
      ]),
    ],
  };
}

async function oneTopic({ topic, page }, signal) {
  const found = await get("directory/topic", { topic, page }, signal);
  const [feed, opml] = ["atom", "opml"].map((format) => apiUrl("directory/topic", { topic, format }));
  const button = ([name, address]) => h("a", { class: "button", href: address }, say(name));
  const also = found.also.length ? ` · ${say("also", { names: found.also.join(", ") })}` : "";
  const links = { topicFeed: feed, opml, searchFor: href({ q: found.query }) };
  const actions = h("div", { class: "actions" }, Object.entries(links).map(button));
  const blogs = found.blogs.map((blog) => h("li", {}, listing(blog, "h2")));
  return {
    title: found.name,
    feed,
    content: [
      lead(found.name, h("p", {}, count("blogs", found.total), also), actions),
      columns(
        h("div", {}, h("ol", { class: "listed" }, blogs), pager(found)),
        section(found.group.name, topicList(found.group, topic)),
      ),
    ],
  };
}

const lead = (title, ...more) => h("header", { class: "lead" }, h("h1", { class: "title" }, title), more);

const columns = (main, aside) => h("div", { class: "columns" }, main, h("aside", { class: "stack" }, aside));

function topicList({ topics }, current) {
  const item = ({ name, slug, blogs }) =>
    h(
      "li",
      {},
      h("a", { href: topicLink(slug), "aria-current": slug === current && "page" }, name),
      h("small", {}, number(blogs)),
    );
  return h("ul", { class: "topics" }, topics.map(item));
}

function listing(blog, heading) {
  const subjects = blog.writes_about.join(", ");
  const name = h(heading, { class: "clamp", lang: blog.language }, outbound(blog.url, {}, nameOf(blog)));
  return h(
    "article",
    { class: "listing" },
    h("div", { class: "named" }, name, tick(blog)),
    subjects && h("p", {}, say("writesAbout", { subjects })),
    blog.description && h("p", { class: "quiet clamp", lang: blog.language }, blog.description),
    h(
      "div",
      { class: "facts" },
      h("bdi", {}, address(blog.url)),
      blog.last_post && h("span", {}, say("lastPost", { date: month(blog.last_post) })),
      h("a", { href: href({ blog: blog.url }) }, t.about),
    ),
  );
}

function newPost(post) {
  return h(
    "li",
    {},
    outbound(post.url, { class: "clamp" }, post.title || say("untitled")),
    h("small", {}, blogLink({ url: post.blog_url, title: post.blog_title })),
  );
}

async function randomBlog(signal) {
  const picked = h("div", { "aria-live": "polite" });
  const pick = async () => picked.replaceChildren(listing(await get("directory/random", {}, signal), "h3"));
  await pick();
  const another = { class: "link", type: "button", onclick: () => orSayWhy(pick) };
  return section(say("random"), picked, h("button", another, say("another")));
}
