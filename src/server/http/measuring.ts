import type { App } from "../../store/app.ts";
import type { Door } from "../../store/traffic.ts";

/** The first that matches the address. Anything else is a page. */
const DOORS_BY_ADDRESS: { door: Door; pattern: RegExp }[] = [
  {
    door: "held",
    pattern: /^\/api\/runner\/(claim|heartbeat|waiting|machine|shell\/input)$|\/shell\/(output|run)\b|[?&]call=output/,
  },
  { door: "runners", pattern: /^\/api\/runner\// },
  { door: "toolkit", pattern: /^\/(api\/toolkit|twirp|_apis)\// },
  { door: "github", pattern: /^\/api\/(v3|graphql|uploads)\b/ },
  { door: "api", pattern: /^\/(api\/|healthz)/ },
  { door: "git", pattern: /^\/[^/]+\/[^/]+\/(info\/|git-)/ },
];

/** Counts the request, and times it until its answer begins. */
export async function measured(
  { traffic }: App,
  request: Request,
  answer: () => Response | Promise<Response>,
): Promise<Response> {
  const address = request.url.slice(request.url.indexOf("/", "https://".length));
  const door = DOORS_BY_ADDRESS.find(({ pattern }) => pattern.test(address))?.door ?? "pages";
  const startedAt = performance.now();
  traffic.stalls.noteRequest();
  const response = await answer();
  traffic.record(door, response.status, performance.now() - startedAt);
  return response;
}
