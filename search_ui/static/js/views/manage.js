// The owner's view: adding blogs, the commands under way, and the sites that need a look.

import { activity } from "../activity.js";
import { change } from "../changes.js";
import { h } from "../dom.js";
import { fileChooser } from "../files.js";
import { languageName } from "../format.js";
import { t } from "../i18n.js";
import { notice } from "../notices.js";
import { isOwner } from "../owner.js";
import { jobList } from "./jobs.js";
import { siteGroups } from "./site-groups.js";

const DIRECTORY_LANGUAGES = ["ko", "en"];

export async function manage(state, signal) {
  if (!isOwner()) return locked(state);
  const [jobs, groups] = [jobList(), await siteGroups(state, signal)];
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
      if (changes.length) groups.update().then(introduce);
    },
    content: [
      lead,
      h(
        "div",
        { class: "stack" },
        h("div", { class: "cards" }, discoverForm(state), addForm(state)),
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

/** `send(fields)` resolves to whether its first field may be cleared. */
function card(title, hint, send, ...children) {
  const submit = async (event) => {
    event.preventDefault();
    const fields = event.target.elements;
    if (await send(fields)) fields[0].value = "";
  };
  const heading = [h("h2", {}, title), h("p", { class: "quiet" }, hint)];
  return h("form", { class: "card", "aria-label": title, onsubmit: submit }, heading, children);
}

function discoverForm(state) {
  const send = ({ topics, language }) =>
    change("discover", { topics: topics.value.split(","), language: language.value || null });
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
  return card(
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
}
