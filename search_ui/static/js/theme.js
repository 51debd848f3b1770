// A classic script, so that a chosen theme applies before the first paint.
try {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
} catch {
  // Storage is switched off: follow the system.
}
