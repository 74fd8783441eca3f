// Joins a command to an SSH channel. Each side waits for the other, so a pack is never held in memory.
import { once } from "node:events";
import type { ServerChannel } from "ssh2";
import { logFault } from "../../../common/log.ts";
import { Refusal } from "../../../common/refusal.ts";
import type { App } from "../../../store/app.ts";
import { runSshCommand, type SshCall } from "./commands.ts";

export type SshRequest = Omit<SshCall, "input" | "signal">;

/** Resolves once the client has all of the reply, or has gone. */
export async function serveChannel(app: App, channel: ServerChannel, request: SshRequest): Promise<void> {
  const gone = new AbortController();
  const { signal } = gone;
  channel.on("close", () => gone.abort()).on("error", () => gone.abort());
  let status = 0;
  try {
    for await (const output of runSshCommand(app, { ...request, input: inputOf(channel), signal })) {
      if (!channel.write(output)) await once(channel, "drain", { signal });
    }
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Refusal)) logFault("serving git over SSH", error);
    channel.stderr.write(`${error instanceof Refusal ? error.message : "The server hit an error."}\n`);
    status = 1;
  }
  channel.exit(status);
  // The channel closes only once its input has been read to the end.
  channel.end().resume();
  if (!signal.aborted) await once(signal, "abort");
}

/** Unlike `Readable.toWeb`, giving up on the input leaves the channel open for the reply. */
function inputOf(channel: ServerChannel): ReadableStream<Uint8Array> {
  let isWanted = true;
  return new ReadableStream({
    start(controller) {
      const finish = (): void => {
        if (isWanted) controller.close();
        isWanted = false;
      };
      channel.on("end", finish).on("close", finish);
      channel.on("data", (bytes: Buffer) => {
        if (!isWanted) return;
        channel.pause();
        controller.enqueue(bytes);
      });
    },
    pull: () => void channel.resume(),
    cancel() {
      isWanted = false;
      channel.resume();
    },
  });
}
