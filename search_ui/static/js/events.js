// A job's events, in the reader's language. The kinds are those of blogspider/events.py.

import { isOver } from "./activity.js";
import { h } from "./dom.js";
import { address, duration } from "./format.js";
import { t } from "./i18n.js";

const problemOf = (event) => [h("bdi", {}, address(event.url)), ": ", t.problem(event)];

const WORDS = {
  stage: ({ name, subject }) => t.stages[name](subject),
  skipped: ({ entries }) => [t.listProblems, entries.length > 0 && [": ", h("bdi", {}, entries.join(", "))]],
  planned: ({ blogs, seconds }) => blogs > 0 && t.planned(blogs, duration(Math.max(seconds, 1))),
  untried: ({ blogs }) => t.untried(blogs),
  unread: problemOf,
  crawled: ({ blogs, posts, new_posts, fruitless, pages_due }, job) =>
    [
      job.command === "refresh" ? t.checked(blogs, new_posts) : blogs > 0 && t.crawled(blogs, posts),
      fruitless > 0 && t.fruitless(fruitless),
      pages_due > 0 && t.pagesDue(pages_due),
    ]
      .filter(Boolean)
      .join(" "),
  fitting: ({ blogs }) => t.fitting(blogs),
  decided: () => t.decided,
};

/** The stage comes last, for as long as it lasts. Of the blogs that fit, only the latest count is told. */
export function linesOf(job) {
  const latest = (kind) => job.events.findLast((event) => event.kind === kind);
  const lasting = job.events.filter(({ kind }) => kind !== "stage" && kind !== "fitting");
  const told = [...lasting, latest("fitting"), !isOver(job) && latest("stage")].filter(Boolean);
  const lines = told.map((event) => WORDS[event.kind]?.(event, job));
  return [...new Set(lines)].filter(Boolean);
}

/** What to do about a job that fell short, and the command's own English where we have no better words. */
export function adviceOn({ state, events }) {
  if (state !== "failed") return { advice: t.jobAdvice[state] };
  const { cause = "crashed", message } = events.findLast(({ kind }) => kind === "failed") ?? {};
  if (cause === "other" && events.some(({ kind }) => kind === "unread")) return { advice: t.causes.unread };
  return { advice: t.causes[cause] ?? t.errors[cause].join(". "), message };
}
