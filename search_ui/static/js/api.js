import { h } from "./dom.js";
import { queryString } from "./state.js";

const PATIENCE_MS = 60_000; // The server gives up on its engine well before this.

export class ApiError extends Error {
  /** Takes the API's answer. `code` is its `error`, or "offline" when nothing intelligible came back. */
  constructor({ error = "offline", message = "", parameter, remedy, command } = {}) {
    super(message);
    Object.assign(this, { code: error, parameter, remedy, command });
  }
}

export const apiUrl = (path, parameters = {}) => `api/${path}${queryString(parameters)}`;

/** With a `body` the request is a POST: a file as it is, anything else as JSON. `key` is the owner's. */
async function request(url, { body, key, signal }, read) {
  const json = body && !(body instanceof Blob);
  const patience = AbortSignal.timeout(PATIENCE_MS);
  try {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body: json ? JSON.stringify(body) : body,
      headers: {
        "content-type": json ? "application/json" : "application/octet-stream",
        ...(key && { authorization: `Bearer ${key}` }),
      },
      signal: signal ? AbortSignal.any([signal, patience]) : patience,
    });
    if (!response.ok) throw new ApiError(await response.json());
    return await read(response);
  } catch (error) {
    throw error instanceof ApiError ? error : new ApiError();
  }
}

export const ask = (url, options) => request(url, options, (response) => response.json());

export const get = (path, parameters, signal) => ask(apiUrl(path, parameters), { signal });

/** Unlike following a link, this leaves the page in place if it fails. */
export function download(url, body) {
  return request(url, { body }, async (response) => {
    const [, name] = response.headers.get("content-disposition").match(/UTF-8''(.*)/);
    const file = URL.createObjectURL(await response.blob());
    h("a", { href: file, download: decodeURIComponent(name) }).click();
    setTimeout(() => URL.revokeObjectURL(file), PATIENCE_MS);
  });
}
