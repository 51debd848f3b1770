// The commands that the owner started, with what they report.

import { activity, checkActivity, isOver } from "../activity.js";
import { change, jobTitle } from "../changes.js";
import { h, redraw, section } from "../dom.js";
import { adviceOn, linesOf } from "../events.js";
import { moment } from "../format.js";
import { t } from "../i18n.js";
import { serverSays } from "../notices.js";
import { askAsOwner } from "../owner.js";
import { href } from "../state.js";
import { orSayWhy } from "../toast.js";

const CRAWLS = ["run", "discover", "refresh"];
const DONE_SHOWN = 3;

export function jobList() {
  const list = h("ul", { class: "jobs" });
  const element = section(t.jobs, list);
  let drawn;

  function update() {
    const older = activity.jobs.filter((job) => job.state === "done" || isMinor(job)).slice(DONE_SHOWN);
    const jobs = activity.jobs.filter((job) => !older.includes(job));
    const now = JSON.stringify([jobs, activity.isHeard]);
    if (now !== drawn) redraw(list, jobs.map(jobRow));
    drawn = now;
    element.hidden = !jobs.length;
  }

  update();
  return { element, update };
}

/** A crawl that fell short stays in sight, since it can be continued. */
const isMinor = (job) => isOver(job) && !CRAWLS.includes(job.command);

function jobRow(job, position) {
  const state = activity.isHeard || isOver(job) ? job.state : "unknown";
  const { advice, message } = adviceOn({ ...job, state });
  const isAlarming = ["failed", "partly_done", "unknown"].includes(state);
  const topics = job.command === "discover" && !["waiting", "failed"].includes(state) ? job.subjects : [];
  const lines = [...linesOf(job), advice].filter(Boolean).map((line) => h("p", {}, line));
  return h(
    "li",
    {},
    h(
      "details",
      { id: `job-${job.id}`, open: position === 0 || !isOver(job) },
      h(
        "summary",
        { id: `job-${job.id}-title` },
        h("span", { class: isAlarming ? "badge alarm" : "badge" }, t.jobStates[state]),
        " ",
        h("bdi", {}, jobTitle(job)),
      ),
      h("div", { class: "report" }, lines, message && serverSays(message), h("small", {}, moment(job.id))),
    ),
    h(
      "div",
      { class: "actions" },
      topics.length > 0 && h("a", { class: "button", href: href({ q: topics.join(" OR ") }) }, t.seeBlogs),
      nextStep(job, state),
    ),
  );
}

/** One button, so that the focus stays on it as Stop turns into Continue. */
function nextStep(job, state) {
  if (state === "done" || (!isOver(job) && !CRAWLS.includes(job.command))) return null;
  const stop = () => orSayWhy(() => askAsOwner(`jobs/${job.id}/stop`, { body: {} }).then(checkActivity));
  const again = () => change(`jobs/${job.id}/again`, {});
  const isIdle = ["stopping", "unknown"].includes(state);
  // The second click of a double click would undo the first.
  const onclick = ({ detail }) => detail > 1 || isIdle || (isOver(job) ? again() : stop());
  return h(
    "button",
    { id: `job-${job.id}-step`, class: "button", type: "button", "aria-disabled": String(isIdle), onclick },
    !isOver(job) ? t.stop : ["stopped", "cut_off"].includes(state) ? t.resume : t.retry,
  );
}
