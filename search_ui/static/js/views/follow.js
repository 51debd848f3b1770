// The reader's own corner: what is new on saved topics, recommendations, and the ticked blogs.

import { apiUrl, download } from "../api.js";
import { h, tabs } from "../dom.js";
import { t } from "../i18n.js";
import { saved, tick, ticked } from "../kept.js";
import { notice } from "../notices.js";
import { badges, siteRow, sitesAt } from "../sites.js";
import { go, href } from "../state.js";
import { orSayWhy } from "../toast.js";
import { news } from "./news.js";
import { moreLike, recommendations } from "./recommend.js";

const TABS = { news, recommend: recommendations, ticked: tickedBlogs };

export async function follow(state, signal) {
  const tab = Object.hasOwn(TABS, state.tab) ? state.tab : saved.all().length ? "news" : "recommend";
  const tabLink = (name) => [name, t.followTabs[name], href({ view: "follow", tab: name })];
  return {
    title: t.follow,
    staleAfter: tab === "news" ? ["jobs"] : [],
    content: [
      h("header", { class: "lead" }, h("h1", { class: "title" }, t.follow)),
      h("div", { class: "controls" }, tabs(t.follow, tab, Object.keys(TABS).map(tabLink))),
      h("div", { class: "stack narrow" }, await TABS[tab](signal)),
    ],
  };
}

const button = (label, onclick, kind = "button") =>
  h("button", { class: kind, type: "button", onclick }, label);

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
    go(href({ view: "follow", tab: "ticked" }), true);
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
      button(t.moreLikeThese, () => moreLike(ticked.all())),
      button(t.untickAll, clear),
    ),
    feedless > 0 && h("p", { class: "warning" }, t.feedless(feedless)),
    h("h2", { class: "unseen" }, t.followTabs.ticked),
    h("ul", { class: "sites" }, sites.map(row)),
  ];
}
