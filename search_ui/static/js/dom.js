// The only way that text enters the page. A string child is always a text node, never markup.

const absent = (value) => value === null || value === undefined || value === false;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (absent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => !absent(child)));
  return element;
}

/** An element. Attributes named `on…` are listeners, and those named `--…` are CSS variables. */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const CONTROLS = "a[href], button, input, select, summary, textarea";

const nameOf = (control) =>
  control.id || `${control.tagName} ${control.getAttribute("href") ?? control.textContent}`;

/**
 * Replace the children of `parent` with a newer drawing of the same thing. What the reader has unfolded and
 * typed stays. The focus goes to the same control, or else to the one before its place.
 */
export function redraw(parent, ...children) {
  const focused = document.activeElement;
  const [before, folds] = [CONTROLS, "details"].map((kind) => [...parent.querySelectorAll(kind)]);
  const fields = [...parent.querySelectorAll("input[type=text][id], textarea[id]")];
  const place = before.filter((control) => control.checkVisibility()).indexOf(focused);
  parent.replaceChildren();
  fill(parent, {}, children);
  for (const fold of parent.querySelectorAll("details")) {
    const old = folds.find((each) => nameOf(each.firstChild) === nameOf(fold.firstChild));
    if (old) fold.open = old.open;
  }
  for (const { id, value, selectionStart, selectionEnd } of fields)
    Object.assign(document.getElementById(id) ?? {}, { value, selectionStart, selectionEnd });
  if (place < 0) return;
  const after = [...parent.querySelectorAll(CONTROLS)].filter((control) => control.checkVisibility());
  const twins = (controls) => controls.filter((control) => nameOf(control) === nameOf(focused));
  const heir = twins(after)[twins(before).indexOf(focused)] ?? after[place - 1] ?? after[0];
  (heir ?? document.querySelector("main")).focus({ preventScroll: true });
}

/** A link to a crawled address, or plain text unless that is http or https. */
export function outbound(url, attributes, ...children) {
  return /^https?:\/\//i.test(url ?? "")
    ? h("a", { ...attributes, href: url, rel: "noopener noreferrer nofollow" }, children)
    : h("span", attributes, children);
}

/** `text` with its [start, end) ranges marked. The API counts code points, and JavaScript does not. */
export function highlighted(text, ranges) {
  const points = [...text];
  const parts = [];
  let done = 0;
  for (const [start, end] of ranges) {
    parts.push(points.slice(done, start).join(""), h("mark", {}, points.slice(start, end).join("")));
    done = end;
  }
  return [...parts, points.slice(done).join("")];
}

export function section(title, ...children) {
  return h("section", { class: "section" }, h("h2", {}, title), children);
}

export function figures(pairs) {
  const figure = ([label, value]) => value && h("div", {}, h("dt", {}, label), h("dd", {}, value));
  return h("dl", { class: "figures" }, pairs.map(figure));
}

/** Each of `entries` is [name, label, target]: an address, or the attributes of a link. */
export function tabs(label, current, entries) {
  const tab = ([name, text, target]) => {
    const link = { id: `tab-${name}`, ...(target.href ? target : { href: target }), "data-stay": true };
    return h("a", { ...link, "aria-current": name === current && "page" }, text);
  };
  return h("nav", { class: "tabs", "aria-label": label }, entries.map(tab));
}
