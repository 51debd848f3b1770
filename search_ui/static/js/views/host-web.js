// The drawing of the host graph. Labels go to the most important hosts that have room for one.

import { svg } from "../dom.js";
import { firstFitting, layOut } from "../force-layout.js";
import { t } from "../i18n.js";
import { isKeptOut } from "../sites.js";

const MARGIN = 34;
const FEW_HOSTS = 70;
const FEW_LINKS = 180; // More than this are drawn fainter.
const TAP_RADIUS = 14;
const LABEL = { letter: 6, height: 13, longest: 26, most: 40 };

/** A farm's host is a diamond, and a site that is kept out a square, so that red is not the only sign. */
export function shape(kind, radius) {
  const reach = radius * 1.3;
  if (kind === "out")
    return svg("rect", { class: "shape out", x: -radius, y: -radius, width: 2 * radius, height: 2 * radius });
  return kind === "farm"
    ? svg("path", { class: "shape farm", d: `M0 ${-reach} ${reach} 0 0 ${reach} ${-reach} 0z` })
    : svg("circle", { class: `shape ${kind}`, r: radius });
}

function kindOf(host) {
  if (host.is_spam && host.site?.verdict !== "allow") return "farm";
  if (isKeptOut(host.site)) return "out";
  if (host.site?.standing === "demoted") return "demoted";
  if (host.site?.post_count) return "crawled";
  return host.trusted ? "trusted" : "other";
}

export function hostWeb(graph, { centre, width, around }) {
  const linked = new Set(graph.links.flatMap(({ source, target }) => [source, target]));
  const hosts = graph.hosts.filter((host) => linked.has(host.host) || host.is_spam || host === centre);
  const index = new Map(hosts.map(({ host }, i) => [host, i]));
  const edges = graph.links.map(({ source, target }) => [index.get(source), index.get(target)]);
  const height = hosts.length > 15 ? 620 : Math.min(440, width);
  const highest = Math.max(...hosts.map((host) => host.host_rank));
  const points = layOut(hosts.length, edges, width - 2 * MARGIN, height - 2 * MARGIN).map(({ x, y }, i) => ({
    x: x + MARGIN,
    y: y + MARGIN,
    radius: 3 + 9 * Math.sqrt(hosts[i].host_rank / highest),
  }));

  const lines = edges.map(([i, j]) => {
    const ends = lineBetween(points[i], points[j]);
    return svg("line", { ...ends, class: kindOf(hosts[i]) === kindOf(hosts[j]) && kindOf(hosts[i]) });
  });
  const labels = labelsFor(hosts, points, centre, width);
  // For a finger: a host's name, and the space around its shape, lead where the shape does.
  const alsoLinked = (element, i) => svg("a", { href: around(hosts[i].host), tabindex: -1 }, element);
  const margins = points.map(({ x, y }) => svg("circle", { class: "margin", cx: x, cy: y, r: TAP_RADIUS }));
  const unspoken = (elements) => svg("g", { "aria-hidden": "true" }, elements.map(alsoLinked));
  const nodes = hosts.map((host, i) => {
    const [on, off] = [() => light(i), () => light(-1)];
    const listeners = { onpointerenter: on, onfocus: on, onpointerleave: off, onblur: off };
    const { x, y, radius } = points[i];
    return svg(
      "a",
      { class: "node", href: around(host.host), ...listeners },
      svg("title", {}, [host.host, t.legend[kindOf(host)], ...host.grounds.map(t.ground)].join("\n")),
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

  const frame = {
    viewBox: `0 0 ${width} ${height}`,
    role: "group",
    "aria-label": t.linkGraph,
    "--strength": Math.min(1, FEW_LINKS / edges.length),
  };
  return {
    drawn: hosts,
    picture: svg("svg", frame, arrowhead(), lines, unspoken(margins), nodes, unspoken(labels)),
  };
}

/** From one host to the rim of another, where the arrowhead shows. */
function lineBetween(from, to) {
  const short = 1 - (to.radius + 2) / (Math.hypot(to.x - from.x, to.y - from.y) || 1);
  return {
    x1: from.x,
    y1: from.y,
    x2: from.x + (to.x - from.x) * short,
    y2: from.y + (to.y - from.y) * short,
  };
}

function arrowhead() {
  const size = { viewBox: "0 0 6 5", refX: 5, refY: 2.5, markerWidth: 6, markerHeight: 5 };
  return svg("marker", { id: "arrow", orient: "auto", ...size }, svg("path", { d: "M0 0 6 2.5 0 5z" }));
}

function labelsFor(hosts, points, centre, width) {
  const places = hosts.map(({ host }, i) => {
    const text = host.length > LABEL.longest ? `${host.slice(0, LABEL.longest - 1)}…` : host;
    const { x, y, radius } = points[i];
    const [w, h] = [(text.length + 1) * LABEL.letter, LABEL.height]; // With a space between neighbours.
    const box = (left, top) => ({ text, x: Math.max(4, Math.min(left, width - w - 4)), y: top, w, h });
    const gap = radius + 2;
    return [
      box(x - w / 2, y + gap),
      box(x - w / 2, y - gap - h),
      box(x + gap, y - h / 2),
      box(x - gap - w, y - h / 2),
    ];
  });
  const discs = points.map(({ x, y, radius }) => ({
    x: x - radius,
    y: y - radius,
    w: 2 * radius,
    h: 2 * radius,
  }));
  const wanted = (host, i) =>
    host.is_spam ? hosts.length < FEW_HOSTS || host.host === host.farm : i < LABEL.most;
  const central = places[hosts.indexOf(centre)]?.[0];
  const fitted = firstFitting(
    places.map((boxes, i) => (boxes[0] !== central && wanted(hosts[i], i) ? boxes : [])),
    central ? [...discs, central] : discs,
  );
  return places.map(([below], i) => {
    const { text, x, y, w, h } = fitted[i] ?? below;
    return svg(
      "text",
      { x: x + w / 2, y: y + h - 3, class: below === central ? "centre" : !fitted[i] && "crowded" },
      text,
    );
  });
}
