// The person's end of a shell, for the command line and the browser alike. Each brings its own way to make a request.
import { FrameSender, framedBytes } from "../common/frames.ts";
import { SECOND } from "../common/time.ts";
import type { InputFrame, OutputFrame } from "./shells.ts";

const MOST_TRIES = 30;

export type ShellTransport = {
  call(route: "input" | "output", fields: object): Promise<unknown>;
  /** Whether the request may not have reached the server, so that it is worth sending again. */
  isTemporary(error: unknown): boolean;
};

export class ShellClient {
  readonly #input = new FrameSender<InputFrame>((batch) => this.#call("input", batch));

  constructor(private readonly transport: ShellTransport) {}

  /** Waits while the shell is behind with its reading. */
  async type(bytes: Uint8Array): Promise<void> {
    for (const data of framedBytes(bytes)) await this.#send({ type: "stdin", data });
  }

  resize(columns: number, rows: number): Promise<void> {
    return this.#send({ type: "resize", columns, rows });
  }

  endInput(): Promise<void> {
    return this.#send({ type: "end" });
  }

  /** Resolves to the exit status. Rejects if the shell was closed, with the reason. */
  async follow(print: (stream: "stdout" | "stderr", bytes: Uint8Array) => Promise<unknown>): Promise<number> {
    for (let from = 0; ; ) {
      const { frames } = await this.#call<{ frames: OutputFrame[] }>("output", { from });
      from += frames.length;
      for (const frame of frames) {
        if (frame.type === "exit") return frame.status;
        if (frame.type === "error") throw new Error(frame.message);
        await print(
          frame.type,
          Uint8Array.from(atob(frame.data), (character) => character.charCodeAt(0)),
        );
      }
    }
  }

  /** Input that cannot be sent is for a shell that has closed, and `follow` says why. */
  #send(frame: InputFrame): Promise<void> {
    return this.#input.push(frame).catch(() => {});
  }

  async #call<Reply>(route: "input" | "output", fields: object): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      try {
        return (await this.transport.call(route, fields)) as Reply;
      } catch (error) {
        if (tries >= MOST_TRIES || !this.transport.isTemporary(error)) throw error;
        await new Promise((resume) => setTimeout(resume, SECOND));
      }
    }
  }
}
