// What has become of a site, in the same words on every screen.

import { apiUrl, ask } from "./api.js";
import { h } from "./dom.js";
import { address, day, nameOf } from "./format.js";
import { t } from "./i18n.js";
import { isOwner } from "./owner.js";
import { href } from "./state.js";

const KEPT_OUT = ["hidden", "spam", "mirror", "blocked", "removed"];

export const isKeptOut = (site) => KEPT_OUT.includes(site?.standing);

const isFailing = (site) => ["failing", "closed"].includes(site.state);

export const blogLink = (blog, attributes = {}) =>
  h("a", { href: href({ blog: blog.url }), ...attributes }, h("bdi", {}, nameOf(blog)));

/** The sites at these home addresses, by address. */
export async function sitesAt(urls, signal) {
  const { sites } = urls.length ? await ask(apiUrl("sites"), { body: { urls }, signal }) : { sites: [] };
  return new Map(sites.map((site) => [site.url, site]));
}

export function badges(site) {
  const badge = (text, alarming) => h("span", { class: alarming ? "badge alarm" : "badge" }, text);
  return (
    site && [
      site.standing !== "ordinary" && badge(t.standings[site.standing][0], isKeptOut(site)),
      site.verdict === "allow" && site.standing !== "allowed" && badge(t.standings.allowed[0]),
      site.unreachable_since
        ? badge(t.unreachableSince(day(site.unreachable_since)), true)
        : isFailing(site) && badge(t.states[site.state], true),
      site.partly_read && badge(t.partlyRead),
    ]
  );
}

export const reasons = (grounds) =>
  grounds.length > 0 &&
  h(
    "ul",
    { class: "reasons" },
    grounds.map((ground) => h("li", {}, t.ground(ground))),
  );

/** What its badges mean for this site, and why. Nothing for an ordinary, healthy blog. */
export function standing(site) {
  const parts = [judgement(site), crawl(site)].filter(Boolean);
  const alarming = isKeptOut(site) || isFailing(site) || site.standing === "demoted";
  return parts.length > 0 && h("div", { class: alarming ? "warning" : "warning calm" }, parts);
}

function judgement(site) {
  if (site.standing === "ordinary")
    return site.grounds.length > 0 && (isOwner() || site.injected_posts > 0) && reasons(site.grounds);
  const [name, meaning] = site.verdict === "remove_post" ? t.takenDown : t.standings[site.standing];
  const signals = site.spam_signals.map((signal) => t.signals[signal] ?? signal).join(", ");
  return [
    h("p", {}, h("strong", {}, `${name}.`), ` ${meaning}`),
    site.verdict === "allow" && site.standing !== "allowed" && h("p", {}, t.allowedAhead),
    !site.verdict && signals && h("p", {}, t.signs(signals)),
    site.mirror_of && h("p", {}, `${t.mirrorOf} `, blogLink({ url: site.mirror_of })),
    site.moved_to && h("p", {}, `${t.movedTo} `, blogLink({ url: site.moved_to })),
    !site.verdict && reasons(site.grounds),
  ];
}

function crawl(site) {
  const line = (title, text) => h("p", {}, h("strong", {}, `${title}.`), ` ${text}`);
  const notes = [
    site.problem && t.problem(site),
    isFailing(site) && site.checked_at && t.failedChecks(site.failures, day(site.checked_at)),
    isFailing(site) && site.post_count > 0 && t.postsKept,
  ].filter(Boolean);
  const parts = [
    isFailing(site) ? line(t.states[site.state], notes.join(" ")) : site.problem && h("p", {}, notes),
    site.partly_read && line(t.partlyRead, t.partlyReadHint),
  ].filter(Boolean);
  return parts.length > 0 && parts;
}

/** No link: this post is gone, and the page of its address is that of the whole blog. */
const postName = ({ url }) => h("bdi", {}, address(url));

/** A site in a list. `control` goes before its name. */
export function siteRow(site, control, ...more) {
  return h(
    "div",
    { class: "site" },
    control,
    h(
      "div",
      {},
      h("h3", { class: "clamp" }, site.verdict === "remove_post" ? postName(site) : blogLink(site)),
      h(
        "div",
        { class: "facts" },
        site.title && h("bdi", {}, address(site.url)),
        site.post_count > 0 && h("span", {}, t.posts(site.post_count)),
        site.last_post && h("span", {}, t.lastPost(day(site.last_post))),
      ),
      more,
    ),
  );
}
