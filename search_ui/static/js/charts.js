import { h, svg } from "./dom.js";
import { month, percent } from "./format.js";
import { t } from "./i18n.js";

const FEWEST_BARS = 8; // Fewer would be drawn as slabs.
const MOST_MONTHS = 120;

/** The years that several histories span, so that their charts can be compared. */
export function yearSpan(histories) {
  const years = histories.flat().map((period) => period.year);
  const last = Math.max(...years);
  return [Math.min(...years, last - FEWEST_BARS + 1), last];
}

export function yearChart(history, [first, last]) {
  const bars = history.map(({ year, posts }) => ({ place: year - first, label: year, posts }));
  return barChart(bars, last - first + 1, [first, last]);
}

/** By month, or by year for a blog too old for that. */
export function monthChart(history) {
  const [first, last] = [history[0].year, history.at(-1).year];
  const places = (last - first + 1) * 12;
  if (places > MOST_MONTHS) {
    const years = new Map();
    for (const { year, posts } of history) years.set(year, (years.get(year) ?? 0) + posts);
    return yearChart([...years].map(([year, posts]) => ({ year, posts })), [first, last]);
  }
  const label = (year, number) => month(`${year}-${String(number).padStart(2, "0")}-01`);
  const bars = history.map((period) => ({
    place: (period.year - first) * 12 + period.month - 1,
    label: label(period.year, period.month),
    posts: period.posts,
  }));
  return barChart(bars, places, [label(first, 1), label(last, 12)]);
}

function barChart(bars, places, ends) {
  if (!bars.length) return null;
  const most = Math.max(...bars.map((bar) => bar.posts));
  const caption = (bar) => `${bar.label}: ${t.posts(bar.posts)}`;
  const rectangles = bars.map((bar) => {
    const height = Math.max(bar.posts / most, 0.06);
    return svg("rect", { x: bar.place + 0.12, y: 1 - height, width: 0.76, height }, svg("title", {}, caption(bar)));
  });
  const description = `${t.history}. ${bars.map(caption).join(", ")}`;
  return h(
    "figure",
    { class: "history" },
    svg("svg", { viewBox: `0 0 ${places} 1`, preserveAspectRatio: "none", role: "img", "aria-label": description }, rectangles),
    h("figcaption", { "aria-hidden": "true" }, ends.map((end) => h("span", {}, end))),
  );
}

/** A ring that is as full as the topic's share of a blog. */
export function shareRing(share) {
  const ring = { cx: 28, cy: 28, r: 25, pathLength: 1, transform: "rotate(-90 28 28)" };
  return svg(
    "svg",
    { class: "share", viewBox: "0 0 56 56", role: "img" },
    svg("title", {}, t.share(percent(share))),
    svg("circle", ring),
    share > 0 && svg("circle", { ...ring, "stroke-dasharray": `${share} 1` }),
    svg("text", { x: 28, y: 28 }, share > 0 ? percent(share) : "–"),
  );
}
