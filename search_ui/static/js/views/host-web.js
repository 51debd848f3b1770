// The drawing of the host graph. Labels go to the most important hosts that have room for one.

import { svg } from "../dom.js";
import { fitting, layOut } from "../force-layout.js";
import { t } from "../i18n.js";

const MARGIN = 34;
const LABEL = { letter: 6, height: 13, longest: 26 };

/** A farm's host is a diamond, so that red is not the only sign. */
export function shape(kind, radius) {
  const reach = radius * 1.3;
  return kind === "farm"
    ? svg("path", { class: "shape farm", d: `M0 ${-reach} ${reach} 0 0 ${reach} ${-reach} 0z` })
    : svg("circle", { class: `shape ${kind}`, r: radius });
}

function kindOf(host) {
  if (host.is_spam) return "farm";
  if (host.url) return "crawled";
  return host.trusted ? "trusted" : "other";
}

export function hostWeb(graph, { centre, width, around }) {
  const linked = new Set(graph.links.flatMap(({ source, target }) => [source, target]));
  const hosts = graph.hosts.filter((host) => linked.has(host.host) || host.is_spam || host === centre);
  const index = new Map(hosts.map(({ host }, i) => [host, i]));
  const edges = graph.links.map(({ source, target }) => [index.get(source), index.get(target)]);
  const height = hosts.length > 25 ? 620 : 420;
  const highest = Math.max(...hosts.map((host) => host.host_rank));
  const points = layOut(hosts.length, edges, width - 2 * MARGIN, height - 2 * MARGIN).map(({ x, y }, i) => ({
    x: x + MARGIN,
    y: y + MARGIN,
    radius: 3 + 9 * Math.sqrt(hosts[i].host_rank / highest),
  }));

  const lines = edges.map(([i, j]) => {
    const ends = { x1: points[i].x, y1: points[i].y, x2: points[j].x, y2: points[j].y };
    return svg("line", { ...ends, class: hosts[i].is_spam && hosts[j].is_spam && "farm" });
  });
  const labels = labelsFor(hosts, points, centre, width);
  const nodes = hosts.map((host, i) => {
    const [on, off] = [() => light(i), () => light(-1)];
    const listeners = { onpointerenter: on, onfocus: on, onpointerleave: off, onblur: off };
    const { x, y, radius } = points[i];
    return svg(
      "a",
      { class: "node", href: around(host.host), ...listeners },
      svg("title", {}, [host.host, t.legend[kindOf(host)], ...host.reasons].join("\n")),
      svg("g", { transform: `translate(${x} ${y})` }, shape(kindOf(host), radius)),
    );
  });

  function light(chosen) {
    const near = new Set([chosen, ...edges.filter((edge) => edge.includes(chosen)).flat()]);
    lines.forEach((line, i) => line.classList.toggle("lit", edges[i].includes(chosen)));
    hosts.forEach((_, i) => {
      nodes[i].classList.toggle("lit", near.has(i));
      labels[i].classList.toggle("lit", near.has(i));
      labels[i].classList.toggle("shown", i === chosen);
    });
  }

  const frame = { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": t.linkGraph };
  return { drawn: hosts, picture: svg("svg", frame, lines, nodes, svg("g", { "aria-hidden": "true" }, labels)) };
}

function labelsFor(hosts, points, centre, width) {
  const boxes = hosts.map(({ host }, i) => {
    const text = host.length > LABEL.longest ? `${host.slice(0, LABEL.longest - 1)}…` : host;
    const { x, y, radius } = points[i];
    const w = text.length * LABEL.letter;
    return { text, x: Math.max(4, Math.min(x - w / 2, width - w - 4)), y: y + radius + 1, w, h: LABEL.height };
  });
  const essential = (host) => host === centre || host.host === host.farm;
  const discs = points.map(({ x, y, radius }) => ({ x: x - radius, y: y - radius, w: 2 * radius, h: 2 * radius }));
  const fits = fitting(boxes, [...discs, ...boxes.filter((_, i) => essential(hosts[i]))]);
  return boxes.map(({ text, x, y, w }, i) =>
    svg("text", { x: x + w / 2, y: y + LABEL.height - 3, class: !fits[i] && !essential(hosts[i]) && "crowded" }, text),
  );
}
