// Taking a file from the reader: by a button, or dropped.

import { h } from "./dom.js";

export function takeDrops(element, take) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  element.addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  element.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.stopPropagation();
    take(event.dataTransfer.files[0]);
  });
  return element;
}

export function fileChooser(id, label, take) {
  const chosen = async ({ target }) => {
    if (target.files.length) await take(target.files[0]);
    target.value = ""; // So that the same file can be chosen again.
  };
  const input = h("input", { id, type: "file", class: "unseen", onchange: chosen });
  return takeDrops(h("label", { class: "drop" }, input, label), take);
}
