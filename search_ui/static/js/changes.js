// The owner's changes: starting one, and telling how it went.

import { activity, checkActivity, hasBegun, isOver, watchActivity } from "./activity.js";
import { h } from "./dom.js";
import { adviceOn } from "./events.js";
import { address } from "./format.js";
import { language, t } from "./i18n.js";
import { askAsOwner, isOwner } from "./owner.js";
import { orSayWhy, toast } from "./toast.js";

const awaited = new Set();
const starting = new Map(); // The id of each request's job until that has begun, so that a double click counts once.
let latest;

export function jobTitle({ command, undo, subjects, count }) {
  const names = (command === "discover" ? subjects : subjects.map(address)).join(", ");
  const title = undo ? t.undo : t.commands[command];
  return count
    ? `${title}: ${count > subjects.length ? t.andMore(names, count - subjects.length) : names}`
    : title;
}

const report = (job) => `${jobTitle(job)} · ${t.jobStates[job.state]}`;

/** Resolves to the job, if the command was taken on. */
export async function change(path, body, parameters) {
  const isList = body instanceof Blob;
  const request = JSON.stringify([path, isList ? await body.text() : body, parameters]);
  if (starting.has(request)) return null;
  starting.set(request, null);
  let job = null;
  const start = async () => {
    job = await askAsOwner(path, { body, parameters });
    starting.clear();
    starting.set(request, job.id);
    awaited.add((latest = job.id));
    toast(report(job));
    checkActivity();
  };
  if (!(await orSayWhy(start, isList ? t.listAdvice : undefined))) starting.delete(request);
  return job;
}

watchActivity(() => {
  for (const [request, id] of starting)
    if (id !== null && !activity.jobs.some((job) => job.id === id && !hasBegun(job)))
      starting.delete(request);
  // The end of an earlier command is news only if it failed: a later one may have reversed it.
  for (const job of activity.jobs.filter((job) => isOver(job) && awaited.delete(job.id))) {
    const { advice, message } = adviceOn(job);
    if (job.state === "failed") toast(report(job), (language === "en" && message) || advice);
    else if (job.id === latest) toast(report(job));
  }
});

/** Resolves to whether the owner means it. */
export function confirmed(question, explanation, yes) {
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question" },
    h("h2", { id: "question" }, question),
    explanation,
    h(
      "form",
      { method: "dialog", class: "actions" },
      h("button", { class: "button", autofocus: true }, t.cancel),
      h("button", { class: yes === t.erase ? "button danger" : "button primary", value: "yes" }, yes),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}

function mayErase(question, urls) {
  const names = h("p", { class: "names", tabindex: 0 }, urls.map(address).join(", "));
  return confirmed(question, [names, h("p", {}, t.removalWarning)], t.erase);
}

const urlsOf = (sites) => sites.map((site) => site.url);

async function rule(verdict, sites) {
  const urls = urlsOf(sites);
  const isMeant = verdict !== "remove" || (await mayErase(t.removeSites(urls.length), urls));
  return isMeant && change("verdict", { verdict, urls });
}

/** An undo names the verdict that it withdraws, so it cannot take back one that was given meanwhile. */
async function undo(sites) {
  const taken = [];
  for (const verdict of new Set(sites.map((site) => site.verdict))) {
    const urls = urlsOf(sites.filter((site) => site.verdict === verdict));
    if (verdict !== "remove_post") taken.push(await change("verdict", { verdict, urls, undo: true }));
    else for (const url of urls) taken.push(await change("takedown", { url, undo: true }));
  }
  return taken.every(Boolean);
}

const rulingOn = (site) => (site.spam_signals?.includes("blocked_as_spam") ? "spam" : site.verdict);

/** The two answers to a suspicion. */
export function reviewButtons(site) {
  const button = (verdict, label) =>
    h("button", { class: "button", type: "button", onclick: () => rule(verdict, [site]) }, label);
  return h("div", { class: "actions" }, button("spam", t.commands.spam), button("allow", t.notSpam));
}

/** Each button acts on those of `sites` that it would change, and is disabled if there are none. */
export function verdictButtons(sites, onTaken) {
  const button = (name, some, act) =>
    h(
      "button",
      {
        id: `verdict-${name}`,
        class: name === "remove" ? "button danger" : "button",
        type: "button",
        "aria-disabled": String(!some.length), // Unlike `disabled`, this lets it keep the focus.
        onclick: async () => some.length && (await act(some)) && onTaken?.(),
      },
      name === "undo" ? t.undo : t.commands[name],
    );
  // Only Undo lifts a removal.
  const without = (verdict) =>
    sites.filter((site) => ![verdict, "remove", "remove_post"].includes(rulingOn(site)));
  return (
    isOwner() && [
      ["allow", "block", "spam", "remove"].map((name) =>
        button(name, without(name), (some) => rule(name, some)),
      ),
      button(
        "undo",
        sites.filter((site) => site.verdict),
        undo,
      ),
    ]
  );
}

export const addBlogs = (urls) => change("crawl", new Blob([urls.join("\n")]));

/** The list is sent whole, since an entry may say more than its address. */
export const addUnknownBlogs = (file) => change("crawl", file, { name: file.name, only_unknown: true });

export function takedownButton({ url }) {
  const takeDown = async () => (await mayErase(t.removePost, [url])) && change("takedown", { url });
  return isOwner() && h("button", { class: "link", type: "button", onclick: takeDown }, t.takeDown);
}
