// Runs one command on a job's machine and collects what it prints, for a caller that makes one request and waits.

import { refuse } from "../../common/refusal.ts";
import { KIB } from "../../common/sizes.ts";
import { SECOND } from "../../common/time.ts";
import { count } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import type { OpenShell } from "../../store/process-state.ts";
import { endShell, readFrames } from "./open-shells.ts";

const MOST_KEPT_BYTES = 64 * KIB;

/** `status` is null if it was stopped. Of a long output, the end is kept. */
export type CommandResult = { status: number | null; output: string; truncated: boolean };

export async function collectOutput(app: App, shell: OpenShell, seconds: number): Promise<CommandResult> {
  const stopped = `The command was stopped after ${count(seconds, "second")}.`;
  const timer = setTimeout(() => endShell(app, shell, stopped), seconds * SECOND);
  const stopListening = app.signals.listen("stopping", () => endShell(app, shell, "The server is stopping."));
  shell.input.write({ from: 0, frames: [{ type: "end" }] });
  let kept = Buffer.alloc(0);
  let total = 0;
  try {
    for (let from = 0; ; ) {
      shell.seenAt.person = app.now();
      for (const frame of await readFrames(app, shell, shell.output, from)) {
        from += 1;
        if (frame.type === "error" && frame.message !== stopped) refuse("conflict", frame.message);
        if (!("data" in frame)) {
          const status = frame.type === "exit" ? frame.status : null;
          return { status, output: Bun.stripANSI(kept.toString()), truncated: total > kept.length };
        }
        const bytes = Buffer.from(frame.data, "base64");
        total += bytes.length;
        kept = Buffer.concat([kept, bytes]).subarray(-MOST_KEPT_BYTES);
      }
    }
  } finally {
    clearTimeout(timer);
    stopListening();
    app.shells.delete(shell.id);
  }
}
