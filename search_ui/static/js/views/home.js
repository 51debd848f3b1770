import { get } from "../api.js";
import { h, section } from "../dom.js";
import { languageName } from "../format.js";
import { language, t } from "../i18n.js";
import { topicCloud } from "../lists.js";
import { href } from "../state.js";
import { manage } from "./manage.js";

const TOPICS = 24;
const CLOUDS = 2;
const NOTABLE_SHARE = 0.1;

export async function home(state, signal) {
  try {
    return await overview(signal);
  } catch (error) {
    if (error.remedy !== "discover") throw error;
    return { ...(await manage(state, signal)), view: manage };
  }
}

async function overview(signal) {
  const collection = await get("collection", {}, signal);
  const codes = cloudLanguages(collection);
  const replies = await Promise.all(
    codes.map((code) => get("topics", { language: code, size: TOPICS }, signal)),
  );
  const clouds = replies.map(
    ({ topics }, i) =>
      topics.length > 0 &&
      section(codes[i] ? t.topicsIn(languageName(codes[i])) : t.collectionTopics, cloud(topics, codes[i])),
  );
  return {
    staleAfter: ["verdicts"],
    content: h(
      "div",
      { class: "home" },
      h("p", { class: "quiet" }, t.collection(collection.blogs, collection.posts)),
      clouds,
    ),
  };
}

/** A cloud for each main language, the reader's first; or one cloud for all. */
function cloudLanguages({ blogs, languages }) {
  const main = languages.filter((entry) => entry.blogs >= blogs * NOTABLE_SHARE).slice(0, CLOUDS);
  return main.length < 2
    ? [null]
    : main.map(({ code }) => code).sort((a, b) => (b === language) - (a === language));
}

/** Each topic opens the blogs that were counted for it. */
function cloud(topics, language) {
  const link = (topic) => href({ q: topic.label, language });
  return topicCloud(topics, link, (topic) => t.blogs(topic.blogs));
}
