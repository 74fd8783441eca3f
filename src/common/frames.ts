// One direction of a stream over plain HTTP requests, which pass every proxy. Frames are numbered from 0, so any request
// can be sent twice, and a reader that falls behind slows the writer down. Browsers load this too.

/** In one request, and waiting at either end. */
export const MOST_FRAMES = 16;
const LARGEST_FRAME_BYTES = 32 * 1024;

export type FrameBatch<Frame> = { from: number; frames: Frame[] };

/** The bytes in base64, in pieces that each fit a frame. */
export function* framedBytes(bytes: Uint8Array): Generator<string> {
  for (let start = 0; start < bytes.length; start += LARGEST_FRAME_BYTES) {
    yield btoa(String.fromCharCode(...bytes.subarray(start, start + LARGEST_FRAME_BYTES)));
  }
}

/** The writer's end. `send` returns the number of the first frame that has not been taken. */
export class FrameSender<Frame> {
  readonly #unsent: Frame[] = [];
  #sent = 0;
  #sending: Promise<void> | undefined;

  constructor(private readonly send: (batch: FrameBatch<Frame>) => Promise<{ next: number }>) {}

  /** Waits only while much is unsent. */
  async push(frame: Frame): Promise<void> {
    this.#unsent.push(frame);
    if (!this.#sending) {
      this.#sending = this.#sendAll();
      // Whoever waits next hears of it.
      this.#sending.catch(() => {});
    }
    if (this.#unsent.length >= MOST_FRAMES) await this.#sending;
  }

  async flush(): Promise<void> {
    await this.#sending;
  }

  async #sendAll(): Promise<void> {
    while (this.#unsent.length > 0) {
      const { next } = await this.send({ from: this.#sent, frames: this.#unsent.slice(0, MOST_FRAMES) });
      this.#unsent.splice(0, next - this.#sent);
      this.#sent = next;
    }
    this.#sending = undefined;
  }
}

/** The server's part, between the two. */
export class FrameQueue<Frame> {
  readonly #unread: Frame[] = [];
  #first = 0;

  get next(): number {
    return this.#first + this.#unread.length;
  }

  get isFull(): boolean {
    return this.#unread.length >= MOST_FRAMES;
  }

  /** Takes those that it lacks, unless they would leave a gap. */
  write({ from, frames }: FrameBatch<Frame>): void {
    if (from <= this.next) this.#unread.push(...frames.slice(this.next - from));
  }

  /** The frames before `from` have arrived, and are forgotten. */
  read(from: number): Frame[] {
    this.#first += this.#unread.splice(0, Math.max(from - this.#first, 0)).length;
    return [...this.#unread];
  }
}
