import { recall, remember } from "./preferences.js";
import en from "./text/en.js";
import ko from "./text/ko.js";

const TEXTS = { en, ko };
const wanted = [recall("language"), ...navigator.languages.map((tag) => tag.split("-")[0])];

export let language = wanted.find((code) => Object.hasOwn(TEXTS, code)) ?? "en";
/** The interface text in the reader's language. */
export let t = TEXTS[language];

export const otherLanguage = () => (language === "ko" ? "en" : "ko");

export function switchLanguage() {
  language = otherLanguage();
  t = TEXTS[language];
  remember("language", language);
}

/** Translate the parts of index.html that no view draws. */
export function translateFrame() {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-text]"))
    element.textContent = t[element.dataset.text];
  for (const element of document.querySelectorAll("[data-label]"))
    element.ariaLabel = t[element.dataset.label];
  document.getElementById("q").placeholder = t.placeholder;
  const button = document.getElementById("language");
  button.lang = otherLanguage();
  button.textContent = TEXTS[button.lang].languageName;
}

/**
 * What a search is about, and the words for its results. Those of `like:` alone are alike, not on a topic,
 * and those of limits alone, such as `site:`, are just listed.
 */
export function wordsFor({ text, topic }) {
  const items = text.split(/\s+/);
  return items.every((item) => /^like:./i.test(item))
    ? { say: t.alike, about: items.map((item) => item.slice(5)).join(", "), topic: "" }
    : { say: topic ? t : t.listed, about: topic || text, topic };
}
