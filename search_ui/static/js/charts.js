import { h, svg } from "./dom.js";
import { month, percent } from "./format.js";
import { t } from "./i18n.js";

const FEWEST_BARS = 8; // Fewer would be drawn as slabs.
const LOWEST_TOP = 3; // One post should not fill the chart.
const FEWEST_MONTHS = 24;
const MOST_BARS = 96;

/** The years that several histories span, so that their charts can be compared. Silence since then shows. */
export function yearSpan(histories) {
  const years = histories.flat().map((period) => period.year);
  const last = Math.max(...years, new Date().getFullYear());
  return [Math.min(...years, last - FEWEST_BARS + 1), last];
}

export function yearChart(history, [first, last], undated) {
  const bars = history.map(({ year, posts }) => ({ place: year - first, label: year, posts }));
  return barChart(bars, last - first + 1, [first, undated > 0 && t.undated(undated), last]);
}

/** Up to today: by month, or by quarter or year for a blog too old for that. */
export function monthChart(history) {
  const ordinal = (period) => period.year * 12 + period.month - 1;
  const today = new Date();
  const end = Math.max(ordinal(history.at(-1)), today.getFullYear() * 12 + today.getMonth());
  const months = end - ordinal(history[0]);
  const step = [1, 3].find((each) => months / each < MOST_BARS) ?? 12;
  const totals = new Map();
  for (const period of history) {
    const slot = Math.floor(ordinal(period) / step);
    totals.set(slot, (totals.get(slot) ?? 0) + period.posts);
  }
  const last = Math.floor(end / step);
  const first = Math.min(...totals.keys(), last - FEWEST_MONTHS + 1);
  const name = (n) => month(new Date(Date.UTC(Math.floor(n / 12), n % 12)).toISOString());
  const label = (slot) => (step > 1 ? `${name(slot * step)} – ${name(slot * step + step - 1)}` : name(slot));
  const bars = [...totals].map(([slot, posts]) => ({ place: slot - first, label: label(slot), posts }));
  const peak = t.peak(Math.max(...totals.values()), step);
  return barChart(bars, last - first + 1, [name(first * step), peak, name(end)]);
}

function barChart(bars, places, notes) {
  if (!bars.length) return null;
  const most = Math.max(LOWEST_TOP, ...bars.map((bar) => bar.posts));
  const caption = (bar) => `${bar.label}: ${t.posts(bar.posts)}`;
  const rectangles = bars.map((bar) => {
    const height = Math.max(bar.posts / most, 0.06);
    return svg(
      "rect",
      { x: bar.place + 0.12, y: 1 - height, width: 0.76, height },
      svg("title", {}, caption(bar)),
    );
  });
  const description = `${t.history}. ${bars.map(caption).join(", ")}`;
  return h(
    "figure",
    { class: "history" },
    svg(
      "svg",
      { viewBox: `0 0 ${places} 1`, preserveAspectRatio: "none", role: "img", "aria-label": description },
      rectangles,
    ),
    h(
      "figcaption",
      { "aria-hidden": "true" },
      notes.map((note) => h("span", {}, note)),
    ),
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
