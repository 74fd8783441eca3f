// The runner starts a second copy of itself where it cannot reach: in a sandbox, a container or a network namespace.
// They exchange lines of JSON over standard input and output, and the copy exits when its input ends.
import type { Subprocess } from "bun";
import * as v from "valibot";
import { linesOf } from "../../src/common/stream-lines.ts";
import { endsWithin, MINUTE, SECOND } from "../../src/common/time.ts";
import type { Variables } from "./machine.ts";

const LONGEST_REPLY = 64 * 1024;
const LONGEST_ANSWER = 2 * MINUTE;
const LONGEST_EXIT = 3 * SECOND;

const Reply = v.object({ id: v.number(), result: v.optional(v.number(), 0), error: v.optional(v.string()) });

/**
 * The runner's end. A job can take the other over, so nothing that it says is believed beyond a number and a sentence.
 */
export class Peer<Request> {
  readonly #child: Subprocess<"pipe", "pipe", "pipe">;
  readonly #waiting = new Map<number, PromiseWithResolvers<number>>();
  readonly #ended: Promise<never>;
  #asked = 0;

  constructor(title: string, argv: string[], env?: Variables) {
    this.#child = Bun.spawn(argv, { cwd: "/", env, stdio: ["pipe", "pipe", "pipe"], detached: true });
    this.#listen().catch(() => this.kill());
    this.#ended = lastWords(this.#child.stderr).then((words) => {
      throw new Error(`${title} has stopped. ${words}`.trim());
    });
    this.#ended.catch(() => {});
  }

  get pid(): number {
    return this.#child.pid;
  }

  /** For a peer that waits for one byte before it begins. */
  sendGoAhead(): void {
    this.#write("\n");
  }

  /** It is killed if it has not answered in time. A job could have stopped it. */
  ask(request: Request): Promise<number> {
    const deadline = setTimeout(() => this.kill(), LONGEST_ANSWER);
    return this.awaitResult(request).finally(() => clearTimeout(deadline));
  }

  /** For work whose caller has a deadline of its own. */
  awaitResult(request: Request): Promise<number> {
    const id = this.#asked++;
    const reply = Promise.withResolvers<number>();
    this.#waiting.set(id, reply);
    this.#write(`${JSON.stringify({ id, request })}\n`);
    return Promise.race([reply.promise, this.#ended]).finally(() => this.#waiting.delete(id));
  }

  kill(): void {
    this.#child.kill("SIGKILL");
  }

  async close(): Promise<void> {
    Promise.try(() => this.#child.stdin.end()).catch(() => {});
    await endsWithin(LONGEST_EXIT, this.#child.exited);
    this.kill();
    await this.#child.exited;
  }

  /** It fails only if the peer has gone, and its last words say more about that. */
  #write(text: string): void {
    Promise.try(() => this.#child.stdin.write(text))
      .then(() => this.#child.stdin.flush())
      .catch(() => {});
  }

  async #listen(): Promise<void> {
    for await (const line of linesOf(this.#child.stdout, LONGEST_REPLY)) {
      const { id, result, error } = v.parse(Reply, JSON.parse(line));
      if (error === undefined) this.#waiting.get(id)?.resolve(result);
      else this.#waiting.get(id)?.reject(new Error(error));
    }
  }
}

async function lastWords(stream: ReadableStream<Uint8Array>): Promise<string> {
  let words = "";
  for await (const bytes of stream) words = (words + Buffer.from(bytes).toString()).slice(-2048);
  return words.trim();
}
