// The search field and its suggestions: an ARIA combobox.

import { get } from "./api.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { currentState, filtersOf } from "./state.js";

const PAUSE_MS = 120;

// While an input method composes a syllable, Enter and the arrows are its keys. Safari ends the
// composition before it reports the key, and marks that key with the code 229.
const composing = (event) => event.isComposing || event.keyCode === 229;

export function watchSearchBox(form, search) {
  const input = form.elements.q;
  const list = form.querySelector("[role=listbox]");
  let topics = [];
  let chosen = -1;
  let timer, request;

  function show(found) {
    const label = topics[chosen]?.label; // The reader may have chosen while this answer was on its way.
    topics = found;
    list.replaceChildren(...topics.map(option));
    list.hidden = !topics.length;
    list.ariaBusy = "false";
    input.ariaExpanded = String(!list.hidden);
    choose(topics.findIndex((topic) => topic.label === label));
  }

  function option({ label, blogs }, index) {
    return h(
      "li",
      { id: `suggestion-${index}`, role: "option", onclick: () => submit(label) },
      h("bdi", {}, label),
      h("small", {}, t.blogs(blogs)),
    );
  }

  function choose(index) {
    chosen = index;
    [...list.children].forEach((item, position) => (item.ariaSelected = String(position === index)));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function cancel() {
    clearTimeout(timer);
    request?.abort();
  }

  function close() {
    cancel();
    show([]);
  }

  async function suggest() {
    const { signal } = (request = new AbortController());
    const asked = { ...filtersOf(currentState()), q: input.value };
    const reply = await get("suggest", asked, signal).catch(() => ({ topics: [] }));
    if (!signal.aborted) show(reply.topics);
  }

  function submit(topic) {
    input.blur(); // This ends a composition, whose syllable would otherwise follow the new value.
    close();
    input.value = (topic ?? input.value).trim();
    search(input.value);
  }

  // Hangul's last syllable is still being composed when the typist pauses, so ask then too.
  let typed = input.value;
  input.addEventListener("focus", () => (typed = input.value));
  input.addEventListener("input", () => {
    if (input.value === typed) return; // Ending a composition reports the same text again.
    typed = input.value;
    cancel();
    choose(-1);
    list.ariaBusy = "true";
    if (typed.trim()) timer = setTimeout(suggest, PAUSE_MS);
    else show([]);
  });
  input.addEventListener("keydown", (event) => {
    if (composing(event) || list.hidden) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = topics.length + 1; // The typed text is a place too.
    if (step) choose(((chosen + 1 + step + places) % places) - 1);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Blurring would close the list.
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(topics[chosen]?.label);
  });
  document.addEventListener("keydown", (event) => {
    const plain = !(event.ctrlKey || event.metaKey || event.altKey);
    if (
      event.key === "/" &&
      plain &&
      !event.target.closest("input:not([type=checkbox]), select, textarea, dialog")
    ) {
      event.preventDefault();
      input.select();
      input.focus();
    }
  });
}
