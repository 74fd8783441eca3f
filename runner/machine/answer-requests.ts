// The other end of a `Peer`. A job waits while this loads, so it imports next to nothing.
import { messageOf } from "../../src/common/refusal.ts";
import { linesOf } from "../../src/common/stream-lines.ts";

/** Requests are handled side by side. */
export async function answerRequests<Request>(handle: (request: Request) => Promise<number>): Promise<never> {
  for await (const line of linesOf(Bun.stdin.stream(), Number.POSITIVE_INFINITY)) {
    const { id, request } = JSON.parse(line);
    handle(request).then(
      (result) => console.log(JSON.stringify({ id, result })),
      (error) => console.log(JSON.stringify({ id, error: messageOf(error).slice(0, 4096) })),
    );
  }
  process.exit(0);
}
