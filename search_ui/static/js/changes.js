// The owner's changes: starting one, and telling how it went.

import { activity, checkActivity, isOver, watchActivity } from "./activity.js";
import { h } from "./dom.js";
import { address } from "./format.js";
import { t } from "./i18n.js";
import { askAsOwner, isOwner } from "./owner.js";
import { orSayWhy, toast } from "./toast.js";

const awaited = new Set();

export function jobTitle({ command, undo, subjects, count }) {
  const names = (command === "discover" ? subjects : subjects.map(address)).join(", ");
  const title = undo ? t.undo : t.commands[command];
  return count
    ? `${title}: ${count > subjects.length ? t.andMore(names, count - subjects.length) : names}`
    : title;
}

const report = (job) => `${jobTitle(job)} · ${t.jobStates[job.state]}`;

/** Resolves to whether the command was taken on. */
export const change = (path, body, parameters) =>
  orSayWhy(async () => {
    const job = await askAsOwner(path, { body, parameters });
    awaited.add(job.id);
    toast(report(job));
    checkActivity();
  });

watchActivity(() => {
  for (const job of activity.jobs.filter((job) => isOver(job) && awaited.delete(job.id)))
    toast(report(job), job.state === "failed" && job.output.join("\n").split("blogspider: ").at(-1));
});

/** Resolves to whether the owner means it. */
function confirmed(question, names) {
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question" },
    h("h2", { id: "question" }, question),
    h("p", { class: "names" }, names.map(address).join(", ")),
    h("p", {}, t.removalWarning),
    h(
      "form",
      { method: "dialog", class: "actions" },
      h("button", { class: "button", autofocus: true }, t.cancel),
      h("button", { class: "button danger", value: "yes" }, t.erase),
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

const urlsOf = (sites) => sites.map((site) => site.url);

async function rule(verdict, sites) {
  const urls = urlsOf(sites);
  if (verdict !== "remove" || (await confirmed(t.removeSites(urls.length), urls)))
    await change("verdict", { verdict, urls });
}

/** An undo names the verdict that it withdraws, so it cannot take back one that was given meanwhile. */
async function undo(sites) {
  for (const verdict of new Set(sites.map((site) => site.verdict))) {
    const urls = urlsOf(sites.filter((site) => site.verdict === verdict));
    if (verdict !== "remove_post") await change("verdict", { verdict, urls, undo: true });
    else for (const url of urls) await change("takedown", { url, undo: true });
  }
}

/** Each button acts on those of `sites` that it would change, and is disabled if there are none. */
export function verdictButtons(sites) {
  const button = (name, some, act) =>
    h(
      "button",
      {
        id: `verdict-${name}`,
        class: name === "remove" ? "button danger" : "button",
        type: "button",
        disabled: !some.length,
        onclick: () => act(some),
      },
      name === "undo" ? t.undo : t.commands[name],
    );
  const without = (verdict) => sites.filter((site) => ![verdict, "remove_post"].includes(site.verdict));
  return (
    isOwner() && [
      ["allow", "block", "remove"].map((name) => button(name, without(name), (some) => rule(name, some))),
      button(
        "undo",
        sites.filter((site) => site.verdict),
        undo,
      ),
    ]
  );
}

export const addBlogs = (urls) => change("crawl", new Blob([urls.join("\n")]));

export function takedownButton({ url }) {
  const takeDown = async () => (await confirmed(t.removePost, [url])) && change("takedown", { url });
  return isOwner() && h("button", { class: "link", type: "button", onclick: takeDown }, t.takeDown);
}
