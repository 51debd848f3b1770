// How far a crawl has come.

import { h } from "./dom.js";
import { duration } from "./format.js";
import { t } from "./i18n.js";

export function progressLine({ blogs, blogs_searchable, blogs_finished, posts, ...rest }) {
  const facts = [
    t.searchable(blogs_searchable, blogs),
    t.posts(posts),
    rest.seconds_left && t.timeLeft(duration(rest.seconds_left)),
    rest.seconds_left && rest.slowest_operator && t.slowest(rest.slowest_operator),
  ];
  return h(
    "p",
    { class: "crawl" },
    h("strong", {}, t.crawling),
    h("progress", {
      max: blogs || 1,
      value: blogs_finished,
      "aria-label": t.finished(blogs_finished, blogs),
    }),
    h("span", {}, facts.filter(Boolean).join(" · ")),
  );
}
