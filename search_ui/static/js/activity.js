// What is going on behind the page: a running crawl, and the commands that the owner started.

import { get } from "./api.js";
import { askAsOwner, isOwner } from "./owner.js";

const BUSY_MS = 1500;
const IDLE_MS = 15_000;

export const activity = { progress: null, jobs: [], program: "blogspider" };

export const isOver = (job) => ["done", "failed", "stopped"].includes(job.state);

const VERDICTS = ["allow", "block", "remove"];

/** A verdict is in force once its command has printed a line. */
export const hasBegun = (job) => isOver(job) || job.output.length > 0;

const stages = (jobs) => JSON.stringify(jobs.map((job) => [job.id, isOver(job), hasBegun(job)]));

const listeners = [];
let timer;
let asked = 0;

// The index changes when one of these does.
const marks = ({ progress, jobs }) => ({
  crawl: JSON.stringify(progress && [progress.posts, progress.blogs_finished, progress.requests]),
  jobs: stages(jobs),
  verdicts: stages(jobs.filter((job) => VERDICTS.includes(job.command) && hasBegun(job))),
});

export async function checkActivity() {
  clearTimeout(timer);
  const turn = ++asked;
  const replies = await Promise.allSettled([get("status"), isOwner() && askAsOwner("jobs")]);
  if (turn !== asked) return;
  const before = marks(activity);
  Object.assign(activity, { progress: null }, ...replies.map((reply) => reply.value));
  const changes = Object.keys(before).filter((name) => marks(activity)[name] !== before[name]);
  for (const listener of listeners) listener(changes);
  const busy = activity.progress || !activity.jobs.every(isOver);
  if (!document.hidden) timer = setTimeout(checkActivity, busy ? BUSY_MS : IDLE_MS);
}

/** `listener(changes)` hears of each check. `changes` may hold "crawl", "jobs" and "verdicts". */
export function watchActivity(listener) {
  listeners.push(listener);
}

document.addEventListener("visibilitychange", () => document.hidden || checkActivity());
