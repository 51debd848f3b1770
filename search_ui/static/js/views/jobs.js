// The commands that the owner started, with what they print.

import { activity, checkActivity, isOver } from "../activity.js";
import { jobTitle } from "../changes.js";
import { h, section } from "../dom.js";
import { t } from "../i18n.js";
import { askAsOwner } from "../owner.js";
import { href } from "../state.js";
import { orSayWhy } from "../toast.js";

const CRAWLS = ["run", "discover"];
const FINISHED_SHOWN = 3;

/** Rows are changed in place, so that the focus and what is unfolded stay. */
export function jobList() {
  const list = h("ul", { class: "jobs" });
  const element = section(t.jobs, list);
  const rows = new Map();

  function update() {
    const older = activity.jobs.filter(isOver).slice(FINISHED_SHOWN);
    const jobs = activity.jobs.filter((job) => !older.includes(job));
    for (const [id, row] of rows) if (!jobs.some((job) => job.id === id)) row.element.remove();
    for (const job of jobs.toReversed()) {
      if (!rows.has(job.id)) list.prepend(rows.set(job.id, jobRow(job)).get(job.id).element);
      rows.get(job.id).show(job);
    }
    element.hidden = !jobs.length;
  }

  update();
  return { element, update };
}

function jobRow(first) {
  const stop = () => orSayWhy(() => askAsOwner(`jobs/${first.id}/stop`, { body: {} }).then(checkActivity));
  const state = h("span");
  const button = h("button", { class: "button", type: "button", onclick: stop }, t.stop);
  const output = h("pre", { lang: "en", tabindex: 0 });
  const isCrawl = CRAWLS.includes(first.command);
  const summary = h("summary", {}, state, " ", h("bdi", {}, jobTitle(first)));
  const details = h("details", { open: isCrawl && !isOver(first) }, summary, output);
  const topics = first.command === "discover" ? first.subjects : [];
  const results = h("a", { class: "button", href: href({ q: topics.join(" OR ") }) }, t.seeBlogs);
  function show(job) {
    results.hidden = !topics.length || ["waiting", "failed"].includes(job.state);
    if (job.state === "failed" && !state.classList.contains("alarm")) details.open = true;
    state.className = job.state === "failed" ? "badge alarm" : "badge";
    state.textContent = t.jobStates[job.state];
    button.hidden = !isCrawl || !["waiting", "running"].includes(job.state);
    const text = job.output.join("\n");
    if (text === output.textContent) return;
    output.textContent = text;
    output.scrollTop = output.scrollHeight;
  }
  return { element: h("li", {}, details, results, button), show };
}
