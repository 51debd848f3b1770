// The owner's view: adding blogs, the commands under way, and the sites that need a look.

import { activity, firstCheck } from "../activity.js";
import { change, confirmed } from "../changes.js";
import { h } from "../dom.js";
import { fileChooser, takeDrops } from "../files.js";
import { languageName } from "../format.js";
import { t } from "../i18n.js";
import { notice } from "../notices.js";
import { isOwner } from "../owner.js";
import { jobList } from "./jobs.js";
import { requestList } from "./requests.js";
import { siteGroups } from "./site-groups.js";

const DIRECTORY_LANGUAGES = ["ko", "en"];

const sent = new Map(); // By a field's id: its text, and the id of the job that it started.

export async function manage(state, signal) {
  if (!isOwner()) return locked(state);
  const [groups, requests] = await Promise.all([siteGroups(state, signal), requestList(signal), firstCheck]);
  const jobs = jobList();
  const lead = h("header", { class: "lead" });
  const introduce = (isEmpty) => {
    const [title, advice] = isEmpty ? t.firstSteps : [t.manage];
    lead.replaceChildren(h("h1", { class: "title" }, title), advice ? h("p", {}, advice) : "");
  };
  introduce(groups.isEmpty);
  return {
    title: t.manage,
    update(changes) {
      jobs.update();
      requests.update();
      clearDoneFields();
      if (changes.length) groups.update().then(introduce);
    },
    content: [
      lead,
      h(
        "div",
        { class: "stack" },
        h("div", { class: "cards" }, discoverForm(state), addForm(state)),
        requests.element,
        jobs.element,
        groups.element,
      ),
    ],
  };
}

const shellWord = (text) => (/^[\p{L}\p{N}.]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function locked({ topic, add, view }) {
  const words = (text) => `${text.startsWith("-") ? "-- " : ""}${shellWord(text.replace(/\p{C}/gu, " "))}`;
  const code = h("code");
  const update = () => {
    const text = `${activity.program} ${add ? `run ${words(add)}` : `discover ${words(topic || "TOPIC")}`}`;
    if (code.textContent !== text) code.textContent = text;
  };
  update();
  const [title, advice] = t.errors.not_owner;
  const content = notice(
    view ? title : t.errors.nothing_indexed[0],
    h("p", {}, advice),
    h("p", {}, t.orRun),
    code,
  );
  return { title: t.manage, content, update, staleAfter: ["crawl"] };
}

/** Typed text stays until its job has succeeded, so that it can be mended. */
function clearDoneFields() {
  for (const [id, { text, job }] of sent) {
    if (activity.jobs.find((each) => each.id === job)?.state !== "done") continue;
    sent.delete(id);
    const field = document.getElementById(id);
    if (field?.value === text) field.value = "";
  }
}

/** `send(fields)` resolves to the job that it started, if any. */
function card(title, hint, send, ...children) {
  const submit = async (event) => {
    event.preventDefault();
    const fields = event.target.elements;
    const { id, value: text } = fields[0];
    const job = await send(fields);
    if (job) sent.set(id, { text, job: job.id });
  };
  const heading = [h("h2", {}, title), h("p", { class: "quiet" }, hint)];
  return h("form", { class: "card", "aria-label": title, onsubmit: submit }, heading, children);
}

function discoverForm(state) {
  const send = async (fields) => {
    const topics = fields.topics.value.split(",").filter((topic) => topic.trim());
    const [question, warning] = t.discoverAll;
    const isMeant =
      topics.length > 0 || (await confirmed(question, h("p", {}, warning), t.commands.discover));
    return isMeant && change("discover", { topics, language: fields.language.value || null });
  };
  const option = (value) => h("option", { value, selected: value === state.language }, languageName(value));
  const field = { id: "topics", name: "topics", type: "text", value: state.topic, maxlength: 300 };
  return card(
    t.discover,
    t.discoverHint,
    send,
    h("input", { ...field, placeholder: t.topicsExample, "aria-label": t.topics, autocomplete: "off" }),
    h(
      "div",
      { class: "actions" },
      h(
        "select",
        { name: "language", "aria-label": t.language },
        h("option", { value: "" }, t.anyLanguage),
        DIRECTORY_LANGUAGES.map(option),
      ),
      h("button", { class: "button primary" }, t.commands.discover),
    ),
  );
}

function addForm(state) {
  const further = h("input", { type: "checkbox" });
  const add = (list) => change("crawl", list, { name: list.name, follow_links: further.checked });
  const field = { id: "addresses", name: "addresses", rows: 2, required: true, spellcheck: "false" };
  const form = card(
    t.addBlogs,
    t.addHint,
    ({ addresses }) => add(new Blob([addresses.value])),
    h("textarea", { ...field, placeholder: "blog.example", "aria-label": t.addresses }, state.add),
    h(
      "div",
      { class: "actions" },
      h("label", { class: "quiet" }, further, t.followLinks),
      h("button", { class: "button primary" }, t.add),
    ),
    fileChooser("list", t.dropList, add),
  );
  return takeDrops(form, add);
}
