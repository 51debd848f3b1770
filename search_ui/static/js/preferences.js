// The reader's own choices. They stay in this browser and out of shared addresses.

const unstored = new Map(); // Where storage is switched off or full, a choice lasts until the page is closed.

export function recall(name, storage = "localStorage") {
  try {
    return unstored.get(name) ?? window[storage].getItem(name);
  } catch {
    return null;
  }
}

export function remember(name, value, storage = "localStorage") {
  try {
    window[storage].setItem(name, value);
  } catch {
    unstored.set(name, String(value));
  }
}

export function watchTheme(button) {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const show = () => button.setAttribute("aria-pressed", isDark());
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    remember("theme", root.dataset.theme);
    show();
  });
  system.addEventListener("change", show);
  show();
}
