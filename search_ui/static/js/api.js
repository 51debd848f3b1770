import { queryString } from "./state.js";

export class ApiError extends Error {
  /** `code` is the API's `error` field, or "offline" when nothing intelligible came back. */
  constructor(code, message = "", parameter = null) {
    super(message);
    this.code = code;
    this.parameter = parameter;
  }
}

export const apiUrl = (path, parameters = {}) => `api/${path}${queryString(parameters)}`;

export async function get(path, parameters, signal) {
  let response, body;
  try {
    response = await fetch(apiUrl(path, parameters), { signal });
    body = await response.json();
  } catch {
    throw new ApiError("offline");
  }
  if (!response.ok) throw new ApiError(body.error, body.message, body.parameter);
  return body;
}
