import { language, t } from "./i18n.js";

export const number = (value) => value.toLocaleString(language);

export const percent = (share) => (share > 0 && share < 0.01 ? "<1%" : `${Math.round(share * 100)}%`);

// The day as its author wrote it, whatever the reader's time zone.
const formatted = (iso, options) =>
  new Date(iso.slice(0, 10)).toLocaleDateString(language, { ...options, timeZone: "UTC" });

export const day = (iso) => formatted(iso, { dateStyle: "medium" });

export const month = (iso) => formatted(iso, { year: "numeric", month: "short" });

export const moment = (time) =>
  new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  const [unit, size] = seconds < 90 ? ["second", 1] : seconds < 5400 ? ["minute", 60] : ["hour", 3600];
  return Math.round(seconds / size).toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });
}

/** An address as people write it. Only the path is decoded, and only to visible characters. */
export function address(url) {
  const bare = url.replace(/^https?:\/\/(www\.)?/i, "").replace(/\/$/, "");
  try {
    const decoded = decodeURI(bare);
    return /\p{C}/u.test(decoded) ? bare : decoded;
  } catch {
    return bare;
  }
}

export const nameOf = (blog) => blog.title || address(blog.url);

export const titleOf = (post) => post.title || t.untitled;

export function languageName(code) {
  try {
    return new Intl.DisplayNames(language, { type: "language" }).of(code);
  } catch {
    return code;
  }
}
