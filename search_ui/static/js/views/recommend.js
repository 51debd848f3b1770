// From the blogs that a reader follows to new ones. The list is sent, answered and forgotten.

import { apiUrl, ask } from "../api.js";
import { addUnknownBlogs } from "../changes.js";
import { h } from "../dom.js";
import { fileChooser } from "../files.js";
import { address, nameOf } from "../format.js";
import { t } from "../i18n.js";
import { tick, ticked } from "../kept.js";
import { isOwner } from "../owner.js";
import { badges, siteRow, sitesAt } from "../sites.js";
import { go, href } from "../state.js";
import { orSayWhy } from "../toast.js";

let found = null;
let list; // The file that `found` rests on, unless it rests on ticks.
let followed = []; // The blogs of the last file, which are no discovery whatever is ticked.

function show(answer, file) {
  [found, list] = [answer, file];
  if (file) followed = answer.followed;
  go(href({ view: "follow", tab: "recommend" }));
}

export const recommendFrom = (file) =>
  orSayWhy(
    async () => show(await ask(apiUrl("recommend", { name: file.name }), { body: file }), file),
    t.listAdvice,
  );

export const moreLike = (urls) =>
  orSayWhy(async () => show(await ask(apiUrl("similar"), { body: { urls, without: followed } })));

export async function recommendations(signal) {
  const chooser = fileChooser("subscriptions", [h("strong", {}, t.dropOpml), t.dropOpmlHint], recommendFrom);
  if (!found) return chooser;
  const { blogs, known, without_posts, unknown, problems = [] } = found;
  const urls = blogs.map((blog) => blog.url);
  const sites = await sitesAt(urls, signal);
  const row = (blog) =>
    h(
      "li",
      {},
      siteRow(
        blog,
        tick(blog),
        h(
          "p",
          { class: "verdicts" },
          badges(sites.get(blog.url)),
          h("span", { class: "why" }, because(blog)),
        ),
        h("p", { class: "quiet clamp" }, blog.topics.join(" · ")),
      ),
    );
  return [
    h(
      "p",
      {},
      list ? t.listRead(known, known + without_posts + unknown.length) : t.ticksRead(known),
      " ",
      known > 0 && !blogs.length && t.noRecommendations,
    ),
    problems.length > 0 && listProblems(problems),
    list && unknown.length > 0 && unknownBlogs(unknown),
    blogs.length > 0 && [
      h("h2", { class: "unseen" }, t.followTabs.recommend),
      h("ol", { class: "sites" }, blogs.map(row)),
      h(
        "div",
        { class: "actions" },
        h("button", { class: "button", type: "button", onclick: () => ticked.set(urls, true) }, t.tickAll),
      ),
    ],
    chooser,
  ];
}

const because = (blog) => (list ? t.because : t.becauseTicked)(blog.because.map(nameOf));

const listProblems = (problems) =>
  h(
    "details",
    { class: "quiet" },
    h("summary", {}, t.listProblems),
    problems.map((problem) => h("p", { lang: "en" }, problem)),
  );

function unknownBlogs(urls) {
  const add = async () => (await addUnknownBlogs(list)) && go(href({ view: "manage" }));
  return h(
    "div",
    { class: "warning calm" },
    h(
      "details",
      {},
      h("summary", {}, t.unknownBlogs(urls.length)),
      h("p", { class: "names quiet" }, urls.map(address).join(", ")),
    ),
    isOwner()
      ? h("button", { class: "button", type: "button", onclick: add }, t.addThem)
      : h("p", { class: "quiet" }, t.ownerAdds),
  );
}
