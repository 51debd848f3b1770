// The exported site's search and its random blog. Every page reads without this.
{
  const MOST = 12;
  const { root, nothing } = document.currentScript.dataset;
  const [form, field, list, random] = ["search", "q", "suggestions", "random"].map((id) =>
    document.getElementById(id),
  );
  let loading;

  /** They come only when they are needed, since a large collection has megabytes of them. */
  const entries = () =>
    (loading ??= new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = `${root}static/entries.js`;
      script.onload = () => {
        const { topics, blogs, leading } = globalThis.entries;
        const all = [...topics, ...blogs].map(entry);
        resolve({ all, leading: leading.map((place) => all[topics.length + place]) });
      };
      script.onerror = () => reject((loading = null));
      document.head.append(script);
    }));

  // Decomposed, a Korean syllable that is still being typed is the start of the finished one.
  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

  function entry([name, page, more, blogs]) {
    return { name, href: root + page, blogs, own: folded(name), text: folded(`${name} ${more}`) };
  }

  function matching(all, typed) {
    const words = typed.split(/\s+/);
    const order = ({ own, blogs }) => (blogs ? 0 : 3) + (own === typed ? 0 : own.startsWith(typed) ? 1 : 2);
    const found = all.filter(({ text }) => words.every((word) => text.includes(word)));
    return found.sort((a, b) => order(a) - order(b)).slice(0, MOST);
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  async function show() {
    const { all } = await entries();
    const typed = folded(field.value);
    const links = (typed ? matching(all, typed) : []).map(({ name, href, blogs }) =>
      element("a", { href }, name, element("small", {}, blogs ?? "")),
    );
    const rows = links.length ? links : [element("span", {}, nothing)];
    list.replaceChildren(...rows.map((row) => element("li", {}, row)));
    list.hidden = !typed;
  }

  form.hidden = false;
  field.addEventListener("input", show);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await show();
    list.querySelector("a")?.click();
  });
  form.addEventListener("keydown", (event) => {
    const stops = [field, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !event.isComposing) {
      event.preventDefault();
      stops[stops.indexOf(document.activeElement) + step]?.focus();
    } else if (event.key === "Escape") {
      field.focus();
      list.hidden = true;
    }
  });
  document.addEventListener("click", (event) => form.contains(event.target) || (list.hidden = true));

  random.hidden = false;
  random.addEventListener("click", async () => {
    const { leading } = await entries();
    if (leading.length) location.href = leading[Math.floor(Math.random() * leading.length)].href;
  });
}
