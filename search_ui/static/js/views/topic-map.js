// Blogs on the left, topics on the right. Every label has a row of its own, so none overlap.

import { h, svg } from "../dom.js";
import { nameOf } from "../format.js";
import { t } from "../i18n.js";
import { href, linkTo } from "../state.js";

const row = (index, rows) => (index + 0.5) / rows;

export function topicMap({ topics, blogs }) {
  const [asked] = topics;
  const threads = blogs.flatMap((blog, from) =>
    blog.interests.map(({ topic, posts }) => ({ from, topic, share: Math.min(posts / blog.post_count, 1) })),
  );
  const ordered = untangled(topics, threads);
  const paths = threads.map(({ from, topic, share }) => {
    const [left, right] = [row(from, blogs.length), row(ordered.indexOf(topic), ordered.length)];
    const curve = `M0 ${left} C0.5 ${left} 0.5 ${right} 1 ${right}`;
    return svg("path", { d: curve, class: topic === asked && "asked", "--weight": share });
  });

  const blogNodes = blogs.map((blog, from) =>
    node(
      nameOf(blog),
      { href: href({ blog: blog.url }) },
      {
        weight: threads.find((thread) => thread.from === from && thread.topic === asked)?.share ?? 0,
        hint: blog.interests.map(({ topic, posts }) => `${topic}: ${t.posts(posts)}`).join(", "),
        touches: (thread) => thread.from === from,
      },
    ),
  );
  const topicNodes = ordered.map((topic) => {
    const writers = threads.filter((thread) => thread.topic === topic).length;
    return node(topic, linkTo({ q: topic }), {
      weight: writers / blogs.length,
      hint: t.blogs(writers),
      touches: (thread) => thread.topic === topic,
      kind: topic === asked && "asked",
    });
  });

  function node(label, link, { weight, hint, touches, kind }) {
    const [on, off] = [() => light(touches), () => light(() => false)];
    const listeners = { onpointerenter: on, onfocus: on, onpointerleave: off, onblur: off };
    const dot = h("span", { class: "dot", "--weight": weight });
    return h(
      "li",
      { class: kind },
      h("a", { ...link, title: `${label}\n${hint}`, ...listeners }, dot, h("bdi", {}, label)),
    );
  }

  function light(touches) {
    const lit = new Set(
      threads.flatMap((thread, i) =>
        touches(thread) ? [paths[i], blogNodes[thread.from], topicNodes[ordered.indexOf(thread.topic)]] : [],
      ),
    );
    for (const element of [...paths, ...blogNodes, ...topicNodes])
      element.classList.toggle("lit", lit.has(element));
  }

  return h(
    "div",
    { class: "map", "--rows": Math.max(blogs.length, topics.length) },
    h("ul", { class: "map-blogs", "aria-label": t.tabs.blogs }, blogNodes),
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, paths),
    h("ul", { class: "map-topics", "aria-label": t.topics }, topicNodes),
  );
}

/** The query in the middle, and each other topic near the mean row of its blogs, so few threads cross. */
function untangled([asked, ...others], threads) {
  const meanRow = (topic) => {
    const rows = threads.filter((thread) => thread.topic === topic).map((thread) => thread.from);
    return rows.reduce((sum, from) => sum + from, 0) / rows.length;
  };
  return others.toSorted((a, b) => meanRow(a) - meanRow(b)).toSpliced(others.length / 2, 0, asked);
}
