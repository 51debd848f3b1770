// A visitor's form for suggesting a blog or having one taken out, and the owner's list of such requests.

import { apiUrl, ask as send } from "../api.js";
import { change, confirmed } from "../changes.js";
import { h, outbound, redraw, section } from "../dom.js";
import { moment } from "../format.js";
import { t } from "../i18n.js";
import { notice } from "../notices.js";
import { askAsOwner } from "../owner.js";
import { orSayWhy, toast } from "../toast.js";

const button = (label, onclick, kind = "") =>
  h("button", { class: `button ${kind}`, type: "button", onclick }, label);

export async function ask() {
  const say = t.requests;
  if (document.getElementById("ask").hidden) return { title: t.ask, content: notice(say.closed) };
  const submit = async (event) => {
    event.preventDefault();
    const form = event.target;
    const body = Object.fromEntries(new FormData(form));
    if (!(await orSayWhy(() => send(apiUrl("requests"), { body }), say.refused))) return;
    form.reset();
    toast(say.sent);
  };
  const kind = ([value, label]) =>
    h("label", {}, h("input", { type: "radio", name: "kind", value, required: true }), " ", label);
  const url = { id: "request-url", name: "url", type: "text", required: true, maxlength: 600 };
  const form = h(
    "form",
    { class: "card", "aria-label": t.ask, onsubmit: submit },
    h("p", { class: "quiet" }, say.hint),
    Object.entries(say.kinds).map(kind),
    h("label", { for: url.id }, say.address),
    h("input", { ...url, placeholder: "blog.example", inputmode: "url", autocapitalize: "none" }),
    h("label", { for: "request-note" }, say.note),
    h("textarea", { id: "request-note", name: "note", rows: 3, maxlength: 1000 }),
    h("div", { class: "actions" }, h("button", { class: "button primary" }, say.send)),
  );
  const lead = h("header", { class: "lead" }, h("h1", { class: "title" }, t.ask));
  return { title: t.ask, content: [lead, h("div", { class: "stack narrow" }, form)] };
}

/** Its element is hidden while nothing waits. */
export async function requestList(signal) {
  const element = h("div", { hidden: true });
  let drawn;

  async function update() {
    const { requests } = await askAsOwner("requests", { signal }).catch(() => ({}));
    if (!requests || drawn === (drawn = JSON.stringify(requests))) return;
    element.hidden = !requests.length;
    const all = requests.length > 1 && button(t.requests.dismissAll, () => dismissAll(requests));
    redraw(element, section(t.requests.title, h("ul", { class: "sites" }, requests.map(row)), all));
  }

  async function accept({ id, kind, url }) {
    const warning = [h("p", { class: "names" }, url), h("p", {}, t.requests.unproven, " ", t.removalWarning)];
    const question = kind === "remove" ? t.removeSites(1) : t.removePost;
    if (kind === "add" || (await confirmed(question, warning, t.erase)))
      await change(`requests/${id}/accept`, {});
    await update();
  }

  async function dismiss(requests) {
    await orSayWhy(() => askAsOwner("requests/dismiss", { body: { ids: requests.map(({ id }) => id) } }));
    await update();
  }

  const dismissAll = async (requests) =>
    (await confirmed(t.requests.dismissQuestion(requests.length), [], t.requests.dismiss)) && dismiss(requests);

  function row(request) {
    const { kind, url, note, sent_at } = request;
    const [label, style] = kind === "add" ? [t.add, "primary"] : [t.erase, "danger"];
    return h(
      "li",
      { class: "request" },
      h("div", { class: "facts" }, h("span", {}, t.requests.kinds[kind]), h("span", {}, moment(sent_at))),
      outbound(url, {}, url),
      note && h("p", {}, h("bdi", {}, note)),
      h(
        "div",
        { class: "actions" },
        button(label, () => accept(request), style),
        button(t.requests.dismiss, () => dismiss([request])),
      ),
    );
  }

  await update();
  return { element, update };
}
