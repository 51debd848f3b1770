import { get } from "../api.js";
import { verdictButtons } from "../changes.js";
import { figures, h, section, svg } from "../dom.js";
import { number } from "../format.js";
import { t } from "../i18n.js";
import { notice } from "../notices.js";
import { badges, reasons, sitesAt, standing } from "../sites.js";
import { href } from "../state.js";
import { hostWeb, shape } from "./host-web.js";

const LISTED = 10;

const around = (host) => href({ view: "links", host });

const hostLink = (host) => h("a", { href: around(host) }, host);

export async function links(state, signal) {
  const graph = await get("graph/hosts", { host: state.host }, signal).catch((error) => {
    if (error.code !== "not_found") throw error;
    return { hosts: [], links: [] };
  });
  const centre = graph.hosts.find(({ host }) => host === graph.centre);
  if (!graph.links.length && !centre) {
    const [title, advice] = state.host ? t.noHost : t.noLinks;
    const ways = state.host && h("div", { class: "actions" }, sitePage(state.host), wholeGraph());
    return { title: t.linkGraph, staleAfter: ["jobs"], content: notice(title, h("p", {}, advice), ways) };
  }
  const sites = await sitesAt(graph.members, signal);
  const width = Math.min(document.querySelector("main").clientWidth, 760);
  const { picture, drawn } = hostWeb(graph, { centre, width, around });
  return {
    title: t.linkGraph,
    staleAfter: ["jobs"],
    content: [
      h("header", { class: "lead" }, h("h1", { class: "title" }, t.linkGraph), h("p", {}, t.linkHint)),
      h(
        "div",
        { class: "web-columns" },
        centre && details(centre),
        h(
          "figure",
          {},
          h("div", { class: "web" }, picture),
          h("figcaption", {}, legend(t.hostsShown(drawn.length, graph.total))),
          members(graph.members, sites),
        ),
        h("aside", { class: "stack" }, farms(graph.farms, drawn), leaders(drawn)),
      ),
    ],
  };
}

const wholeGraph = () => h("a", { class: "button", href: around(null) }, t.wholeGraph);

const sitePage = (blog) => h("a", { class: "button", href: href({ blog }) }, t.aboutSite);

function legend(tally) {
  const entry = ([kind, label]) =>
    h("li", {}, svg("svg", { viewBox: "-7 -7 14 14", "aria-hidden": "true" }, shape(kind, 5)), label);
  return h("ul", { class: "facts legend" }, Object.entries(t.legend).map(entry), h("li", {}, tally));
}

function details({ site, ...host }) {
  const blamed = site?.grounds.some((ground) => ground.kind === "link_farm") && !site.verdict;
  return h(
    "section",
    { class: "host" },
    h("h2", {}, host.host),
    site?.title && h("p", { class: "quiet clamp" }, site.title),
    figures([
      [t.hostRank, number(host.host_rank)],
      [t.hostsIn, number(host.hosts_in)],
      [t.hostsOut, number(host.hosts_out)],
    ]),
    site && standing(site),
    host.is_spam &&
      !blamed &&
      h("div", { class: "warning" }, h("strong", {}, t.legend.farm), reasons(host.grounds)),
    h("div", { class: "actions" }, sitePage(site?.url ?? host.host), wholeGraph()),
  );
}

/** The whole of the centre's farm, of which the picture may hold only a part. */
function members(hosts, crawled) {
  const bySite = new Map([...crawled.values()].map((site) => [site.site, site]));
  const entry = (host) => h("li", {}, hostLink(host), " ", badges(bySite.get(host)));
  const sites = hosts.map((host) => bySite.get(host) ?? { url: `https://${host}/` });
  return (
    hosts.length > 0 &&
    section(
      t.farmMembers(hosts.length),
      h("ul", { class: "members" }, hosts.map(entry)),
      h("div", { class: "actions" }, verdictButtons(sites)),
    )
  );
}

function farms(found, drawn) {
  const entry = (farm) =>
    h(
      "li",
      {},
      hostLink(farm.name),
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
  const entry = ({ host, host_rank, site }) =>
    h("li", {}, h("span", {}, hostLink(host), " ", badges(site)), h("small", {}, number(host_rank)));
  const highest = hosts.filter((host) => !host.is_spam).slice(0, LISTED);
  return highest.length > 0 && section(t.topHosts, h("ol", { class: "leaders" }, highest.map(entry)));
}
