import { get } from "../api.js";
import { h, section, svg } from "../dom.js";
import { number } from "../format.js";
import { t } from "../i18n.js";
import { notice } from "../notices.js";
import { href } from "../state.js";
import { figures, reasons } from "./blog.js";
import { hostWeb, shape } from "./host-web.js";

const LISTED = 10;

const around = (host) => href({ view: "links", host });

export async function links(state, signal) {
  const graph = await get("graph/hosts", { host: state.host }, signal).catch((error) => {
    if (error.code !== "not_found") throw error;
    return { hosts: [], links: [] };
  });
  const centre = graph.hosts.find(({ host }) => host === state.host);
  if (!graph.links.length && !centre) {
    const [title, advice] = state.host ? t.noHost : t.noLinks;
    return { title: t.linkGraph, content: notice(title, h("p", {}, advice), state.host && wholeGraph()) };
  }
  const width = Math.min(document.querySelector("main").clientWidth, 760);
  const { picture, drawn } = hostWeb(graph, { centre, width, around });
  return {
    title: t.linkGraph,
    content: [
      h("header", { class: "lead" }, h("h1", { class: "title" }, t.linkGraph), h("p", {}, t.linkHint)),
      h(
        "div",
        { class: "columns web-columns" },
        h(
          "figure",
          {},
          h("div", { class: "web" }, picture),
          h("figcaption", {}, legend(t.hostsShown(drawn.length, graph.total))),
        ),
        h("aside", { class: "stack" }, centre && details(centre), farms(graph.farms, drawn), leaders(drawn)),
      ),
    ],
  };
}

const wholeGraph = () => h("a", { class: "button", href: around(null) }, t.wholeGraph);

function legend(tally) {
  const entry = ([kind, label]) =>
    h("li", {}, svg("svg", { viewBox: "-7 -7 14 14", "aria-hidden": "true" }, shape(kind, 5)), label);
  return h("ul", { class: "facts legend" }, Object.entries(t.legend).map(entry), h("li", {}, tally));
}

function details(host) {
  return h(
    "section",
    { class: "host" },
    h("h2", {}, host.host),
    host.title && h("p", { class: "quiet clamp" }, host.title),
    figures([
      [t.hostRank, number(host.host_rank)],
      [t.hostsIn, number(host.hosts_in)],
      [t.hostsOut, number(host.hosts_out)],
    ]),
    host.is_spam && h("div", { class: "warning" }, h("strong", {}, t.legend.farm), reasons(host.grounds)),
    h(
      "div",
      { class: "actions" },
      host.url && h("a", { class: "button", href: href({ blog: host.url }) }, t.about),
      wholeGraph(),
    ),
  );
}

function farms(found, drawn) {
  const entry = (farm) =>
    h(
      "li",
      {},
      h("a", { href: around(farm.name) }, farm.name),
      h("small", {}, t.hosts(farm.hosts)),
      drawn.some((host) => host.farm === farm.name) && reasons(farm.grounds),
    );
  return section(
    t.farms,
    found.length
      ? h("ul", { class: "entries farms" }, found.map(entry))
      : h("p", { class: "quiet" }, t.noFarms),
  );
}

function leaders(hosts) {
  const entry = ({ host, host_rank }) =>
    h("li", {}, h("a", { href: around(host) }, host), h("small", {}, number(host_rank)));
  return section(
    t.topHosts,
    h(
      "ol",
      { class: "leaders" },
      hosts
        .filter((host) => !host.is_spam)
        .slice(0, LISTED)
        .map(entry),
    ),
  );
}
