// The one HTTP client for addresses that users type.
import { isIP } from "node:net";
import { messageOf, refuse } from "../common/refusal.ts";
import { SECOND } from "../common/time.ts";
import { checkDestination, type Destination, hostOf } from "./addresses.ts";

export type OutboundRequest = {
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  headers?: Record<string, string>;
  body?: string | Blob | ReadableStream<Uint8Array>;
  /** Covers every redirect and the reading of the body. Without it, all that has 30 seconds. */
  signal?: AbortSignal;
};

const TIMEOUT = 30 * SECOND;
const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Any status is an answer. Only a GET follows redirects, and its headers do not follow it to another origin. */
export async function fetchOutside(url: string, allowed: string[], request: OutboundRequest = {}): Promise<Response> {
  const { method = "GET", body, signal = AbortSignal.timeout(TIMEOUT) } = request;
  let { headers } = request;
  let destination = await checkDestination(url, allowed);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await send(destination, { method, headers, body, signal });
    const location = response.headers.get("location");
    if (method !== "GET" || !location || !REDIRECTS.includes(response.status)) return response;

    await response.body?.cancel();
    const next = await checkDestination(URL.parse(location, destination.url.href)?.href ?? "", allowed);
    if (next.url.origin !== destination.url.origin) headers = {};
    destination = next;
  }
  return refuse("invalid", `${destination.url.host} redirected more than ${MOST_REDIRECTS} times.`);
}

async function send(destination: Destination, request: OutboundRequest): Promise<Response> {
  const { url, hostname } = destination;
  const pinned = new URL(url);
  pinned.hostname = hostOf(destination);
  try {
    return await fetch(pinned, {
      ...request,
      headers: { "user-agent": "reviewos", ...request.headers, host: url.host },
      tls: isIP(hostname) ? undefined : { serverName: hostname },
      redirect: "manual",
      // A proxy could resolve the name for itself, unchecked.
      proxy: false,
    });
  } catch (error) {
    return refuse("invalid", `${url.host} did not answer: ${messageOf(error)}`);
  }
}
