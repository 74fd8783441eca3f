import { pause, SECOND } from "../../common/time.ts";
import type { Topic } from "../../store/signals.ts";
import { streamed } from "../http/responses.ts";
import type { PageContext } from "./context.ts";

const SHORTEST_GAP = 300;
// A wait's reason can change with no signal, as when a runner connects. This also keeps proxies from hanging up.
const LONGEST_GAP = 15 * SECOND;

/** Server-sent events that say only "something changed". The page then fetches itself again. */
export function changeStream({ app, leaving }: PageContext, topics: Topic[]): Response {
  const over = leaving();
  async function* events(): AsyncGenerator<string> {
    while (!over.aborted) {
      const change = app.signals.next(topics, LONGEST_GAP, over);
      yield "data: changed\n\n";
      await Promise.all([change, pause(SHORTEST_GAP, over)]);
    }
  }
  const headers = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };
  return streamed(events(), headers);
}
