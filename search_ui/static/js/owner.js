// The owner's key. It arrives after the # of a link, which no server, proxy or log ever sees.

import { apiUrl, ask } from "./api.js";
import { recall, remember } from "./preferences.js";

const STORED_AS = `key${location.pathname.slice(1)}`; // One host may have several sites.

let key = null;

export const isOwner = () => key !== null;

export const askAsOwner = (path, { parameters, ...options } = {}) =>
  ask(apiUrl(`manage/${path}`, parameters), { ...options, key });

/** Try the key in the address, and then the one from last time. */
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1)).get("key");
  if (given) history.replaceState(history.state, "", location.pathname + location.search);
  for (const candidate of [given, recall(STORED_AS)].filter(Boolean)) {
    const reply = await ask(apiUrl("manage/key"), { body: {}, key: candidate }).catch(() => null);
    if (reply) return remember(STORED_AS, (key = reply.key));
  }
  key = null;
}
