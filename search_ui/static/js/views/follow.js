// The reader's own corner: what is new on saved topics, recommendations, and the ticked blogs.

import { apiUrl, download, get } from "../api.js";
import { h, tabs } from "../dom.js";
import { languageName } from "../format.js";
import { t } from "../i18n.js";
import { saved, tick, ticked } from "../kept.js";
import { postList, postSource } from "../lists.js";
import { notice } from "../notices.js";
import { badges, siteRow, sitesAt } from "../sites.js";
import { go, href } from "../state.js";
import { orSayWhy } from "../toast.js";
import { recommendations, recommendFrom } from "./recommend.js";

const TABS = { news, recommend: recommendations, ticked: tickedBlogs };

export async function follow(state, signal) {
  const tab = Object.hasOwn(TABS, state.tab) ? state.tab : saved.all().length ? "news" : "recommend";
  const tabLink = (name) => [name, t.followTabs[name], href({ view: "follow", tab: name })];
  return {
    title: t.follow,
    content: [
      h("header", { class: "lead" }, h("h1", { class: "title" }, t.follow)),
      h("div", { class: "controls" }, tabs(t.follow, tab, Object.keys(TABS).map(tabLink))),
      h("div", { class: "stack narrow" }, await TABS[tab](signal)),
    ],
  };
}

const button = (label, onclick, kind = "button") =>
  h("button", { class: kind, type: "button", onclick }, label);

const redraw = (tab) => go(href({ view: "follow", tab }), true);

function news(signal) {
  const [title, advice] = t.nothingSaved;
  const items = saved.all();
  return items.length
    ? Promise.all(items.map((item) => newsOn(item, signal)))
    : notice(title, h("p", {}, advice));
}

async function newsOn(item, signal) {
  const asked = Object.fromEntries(new URLSearchParams(item));
  const { posts, error } = await get("news", asked, signal).catch((error) => {
    if (!["bad_request", "not_found"].includes(error.code)) throw error;
    return { posts: [], error }; // It must stay in sight, or it could never be forgotten.
  });
  const forget = () => {
    saved.set([item], false);
    redraw("news");
  };
  return h(
    "section",
    { class: "news" },
    h(
      "header",
      {},
      h("h2", {}, h("a", { href: href(asked) }, asked.q)),
      asked.language && h("small", {}, languageName(asked.language)),
      button(t.forget, forget, "link"),
    ),
    posts.length
      ? postList(posts, null, postSource)
      : h("p", { class: "quiet" }, error ? t.errors[error.code][0] : t.nothingNew),
  );
}

async function tickedBlogs(signal) {
  const urls = ticked.all();
  const [title, advice] = t.nothingTicked;
  if (!urls.length) return notice(title, h("p", {}, advice));
  const known = await sitesAt(urls, signal);
  const sites = urls.map((url) => known.get(url) ?? { url });
  const feedless = sites.filter((site) => !site.feed_url).length;
  const row = (site) => {
    const marks = [
      !site.feed_url && h("span", { class: "badge alarm" }, t.noFeed),
      badges(known.get(site.url)),
    ];
    return h("li", {}, siteRow(site, tick(site), h("p", { class: "verdicts" }, marks)));
  };
  const clear = () => {
    ticked.set(urls, false);
    redraw("ticked");
  };
  return [
    h(
      "div",
      { class: "actions" },
      button(
        t.opml,
        () => orSayWhy(() => download(apiUrl("sites"), { urls: ticked.all(), format: "opml" })),
        "button primary",
      ),
      button(t.moreLikeThese, () => recommendFrom(new File([ticked.all().join("\n")], t.followTabs.ticked))),
      button(t.untickAll, clear),
    ),
    feedless > 0 && h("p", { class: "warning" }, t.feedless(feedless)),
    h("h2", { class: "unseen" }, t.followTabs.ticked),
    h("ul", { class: "sites" }, sites.map(row)),
  ];
}
