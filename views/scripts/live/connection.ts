// The stream of a live page. `EventSource` would give up for good on the 502 of a server that is restarting.
import type { LiveUpdate } from "../../../src/common/live-update.ts";
import { endsWithin, pause, SECOND } from "../../../src/common/time.ts";

const FIRST_RETRY = 0.5 * SECOND;
const LONGEST_RETRY = 15 * SECOND;
// The server is never silent for half as long, so the connection has died unnoticed, as in a laptop's sleep.
const LONGEST_SILENCE = 45 * SECOND;

export type ConnectionState = "connected" | "reconnecting" | "refused";

type Listener = {
  version: () => string;
  onUpdate: (update: LiveUpdate) => void;
  onState: (state: ConnectionState) => void;
};

/** Reconnects until `over` fires, or the server refuses. */
export async function follow(address: string, listener: Listener, over: AbortSignal): Promise<void> {
  let failures = 0;
  while (!over.aborted) {
    const attempt = new AbortController();
    try {
      const headers = { accept: "text/event-stream", "last-event-id": listener.version() };
      const signal = AbortSignal.any([over, attempt.signal]);
      const response = await fetch(address, { headers, signal, redirect: "manual", cache: "no-store" });
      if (response.status < 500 && response.status !== 429 && !response.ok) return listener.onState("refused");
      for await (const update of updatesOf(response)) {
        failures = 0;
        listener.onState("connected");
        listener.onUpdate(update);
      }
    } catch (error) {
      if (!(error instanceof TypeError || error instanceof DOMException)) reportError(error);
    }
    attempt.abort();
    if (failures > 0 && !over.aborted) listener.onState("reconnecting");
    // Spread out, or every viewer would come back to a restarted server at once.
    await pause(Math.min(FIRST_RETRY * 2 ** failures++, LONGEST_RETRY) * (0.5 + Math.random()), over);
  }
}

async function* updatesOf({ ok, body }: Response): AsyncGenerator<LiveUpdate> {
  if (!ok || !body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = reader.read(); await endsWithin(LONGEST_SILENCE, read); read = reader.read()) {
    const { done, value } = await read;
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines.filter(Boolean)) yield JSON.parse(line.slice("data: ".length));
  }
}
