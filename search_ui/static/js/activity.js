// What is going on behind the page: a running crawl, and the commands that the owner started.

import { get } from "./api.js";
import { askAsOwner, isOwner, signIn } from "./owner.js";

const BUSY_MS = 1500;
const IDLE_MS = 15_000;
const CHECKS_A_LOOK = 2;

/** While the server is silent, `isHeard` is false and the jobs are as it last told of them. */
export const activity = { progress: null, jobs: [], isHeard: true, checks: 0, program: "blogspider" };

export const isOver = (job) => !["waiting", "running", "stopping"].includes(job.state);

const VERDICTS = ["allow", "block", "remove"];

export const hasBegun = (job) => isOver(job) || job.events.some(({ kind }) => kind === "decided");

const stages = (jobs) => JSON.stringify(jobs.map((job) => [job.id, isOver(job), hasBegun(job)]));

const listeners = [];
let timer;
let asked = 0;
let known;
let hasChecked;

/** Resolves once `activity` has been filled in. */
export const firstCheck = new Promise((resolve) => (hasChecked = resolve));

// The index changes when one of these does. A crawl also ranks now and then, which its figures do not show.
const marks = ({ progress, jobs, checks }) => ({
  owner: isOwner(),
  crawl: JSON.stringify(progress && [progress.posts, Math.floor(checks / CHECKS_A_LOOK)]),
  jobs: stages(jobs),
  verdicts: stages(jobs.filter((job) => VERDICTS.includes(job.command) && hasBegun(job))),
});

export async function checkActivity() {
  clearTimeout(timer);
  const turn = ++asked;
  known ??= marks(activity);
  const [status, jobs] = await Promise.allSettled([get("status"), ownJobs()]);
  if (turn !== asked) return;
  Object.assign(activity, { progress: null, isHeard: !jobs.reason }, status.value, jobs.value);
  activity.checks += 1;
  hasChecked();
  const changes = Object.keys(known).filter((name) => marks(activity)[name] !== known[name]);
  known = marks(activity);
  for (const listener of listeners) listener(changes);
  const busy = activity.progress || !activity.jobs.every(isOver);
  if (!document.hidden) timer = setTimeout(checkActivity, busy ? BUSY_MS : IDLE_MS);
}

/** A server that has been started again has a new key. Another tab may have been given it. */
async function ownJobs() {
  try {
    return isOwner() ? await askAsOwner("jobs") : { jobs: [] };
  } catch (error) {
    if (error.code !== "not_owner") throw error;
    await signIn();
    return isOwner() ? askAsOwner("jobs") : { jobs: [] };
  }
}

/** `listener(changes)` hears of each check. `changes` may hold "owner", "crawl", "jobs" and "verdicts". */
export function watchActivity(listener) {
  listeners.push(listener);
}

document.addEventListener("visibilitychange", () => document.hidden || checkActivity());
