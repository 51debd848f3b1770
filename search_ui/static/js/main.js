// Draws the view that the address asks for.

import { activity, checkActivity, watchActivity } from "./activity.js";
import { ApiError } from "./api.js";
import { h, redraw } from "./dom.js";
import { takeDrops } from "./files.js";
import { watchPopups } from "./filters.js";
import { switchLanguage, translateFrame } from "./i18n.js";
import { showTicks } from "./kept.js";
import { errorNotice } from "./notices.js";
import { signIn } from "./owner.js";
import { watchTheme } from "./preferences.js";
import { progressLine } from "./progress.js";
import { watchSearchBox } from "./search-box.js";
import { currentState, filtersOf, go, href, watchState } from "./state.js";
import { blog } from "./views/blog.js";
import { browse } from "./views/browse.js";
import { follow } from "./views/follow.js";
import { home } from "./views/home.js";
import { links } from "./views/links.js";
import { manage } from "./views/manage.js";
import { recommendFrom } from "./views/recommend.js";
import { ask } from "./views/requests.js";
import { search } from "./views/search.js";

const SITE_NAME = document.title;
const NAMED_VIEWS = { ask, browse, follow, manage, links };
const SLOW_MS = 2500;

const element = (id) => document.getElementById(id);
const main = element("main");
let drawing, shown, shownQuery;

/**
 * A view takes (state, signal) and resolves to { content, title?, feed?, view?, staleAfter?, update? }.
 * A page is drawn again after the changes of activity that it names. Its `update` hears of the others.
 */
function viewFor(state) {
  if (Object.hasOwn(NAMED_VIEWS, state.view)) return NAMED_VIEWS[state.view];
  if (state.blog) return blog;
  return state.q?.trim() ? search : home;
}

/** With no `scroll`, this is the same page drawn again: its place, its focus and its unsent text stay. */
async function render(scroll) {
  drawing?.abort();
  const { signal } = (drawing = new AbortController());
  const state = currentState();
  const asked = viewFor(state);
  const query = asked === search ? state.q : "";
  if (query !== shownQuery) element("q").value = shownQuery = query;
  const slow = setTimeout(() => signal.aborted || (element("waiting").hidden = false), SLOW_MS);
  main.ariaBusy = "true";
  const page = await asked(state, signal).catch((error) => {
    if (!(error instanceof ApiError)) throw error;
    return { content: errorNotice(error, state), staleAfter: ["crawl", "jobs"] };
  });
  clearTimeout(slow);
  if (signal.aborted) return;

  const view = page.view ?? asked;
  const focused = document.activeElement;
  const place = scroll ?? scrollY;
  shown = page;
  document.body.dataset.view = view.name;
  document.body.dataset.tab = state.tab ?? "";
  if (scroll !== undefined) main.replaceChildren();
  redraw(main, h("div", {}, page.content));
  if (view !== home) promoteNotice();
  main.ariaBusy = "false";
  element("waiting").hidden = true;
  describe(page, view);
  showTicks();
  if (view === home && focused === document.body) element("q").focus({ preventScroll: true });
  else if (!focused.isConnected && document.activeElement === document.body)
    (element(focused.id) ?? main).focus({ preventScroll: true });
  scrollTo(0, place);
}

/** Where a notice stands in for the whole page, its title is the page's heading. */
function promoteNotice() {
  const title = main.querySelector("h1") ? null : main.querySelector(".notice h2");
  title?.replaceWith(h("h1", {}, title.textContent));
}

/** Tell the browser, feed readers and screen readers what is now shown. */
function describe({ title, feed }, view) {
  document.title = title ? `${title} – ${SITE_NAME}` : SITE_NAME;
  for (const name of Object.keys(NAMED_VIEWS)) element(name).ariaCurrent = name === view.name ? "page" : null;
  element("feed")?.remove();
  if (feed)
    document.head.append(
      h("link", { id: "feed", rel: "alternate", type: "application/atom+xml", title, href: feed }),
    );
  const heading = main.querySelector("h1, .notice h2")?.textContent ?? "";
  if (element("announcer").textContent !== heading) element("announcer").textContent = heading;
}

function showActivity(changes) {
  element("progress").replaceChildren(activity.progress ? progressLine(activity.progress) : "");
  if (main.ariaBusy === "true") {
    if (changes.length) setTimeout(showActivity, SLOW_MS, changes); // It may have asked before them.
  } else if (["owner", ...(shown.staleAfter ?? [])].some((name) => changes.includes(name))) render();
  else shown.update?.(changes);
}

document.body.dataset.view = viewFor(currentState()).name;
translateFrame();
watchTheme(element("theme"));
watchPopups();
takeDrops(document, recommendFrom);
element("skip").addEventListener("click", () => main.focus());
element("language").addEventListener("click", () => {
  switchLanguage();
  translateFrame();
  showActivity([]);
  render();
});
watchSearchBox(element("search"), (q) => {
  const state = currentState();
  const kept = viewFor(state) === search && q ? { tab: state.tab, ...filtersOf(state) } : {};
  go(href({ q, ...kept }));
});
addEventListener("hashchange", () =>
  signIn()
    .then(checkActivity)
    .then(() => render()),
);
await signIn();
watchActivity(showActivity);
watchState(render);
checkActivity();
