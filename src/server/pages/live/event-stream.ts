// Server-sent events that are encoded and compressed once, however many viewers get them.
import { constants, deflateRawSync } from "node:zlib";
import type { LiveUpdate } from "../../../common/live-update.ts";
import { MIB } from "../../../common/sizes.ts";
import { acceptsGzip } from "../../http/compression.ts";

// A viewer who is further behind than this is cut off, and catches up by reconnecting.
const LARGEST_BACKLOG = 2 * MIB;
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);
const LAST_DEFLATE_BLOCK = Uint8Array.of(3, 0);

export class EncodedEvent {
  readonly plain: Buffer;
  #deflated?: Buffer;

  constructor(update: LiveUpdate) {
    this.plain = Buffer.from(`data: ${JSON.stringify(update)}\n\n`);
  }

  /** It refers to nothing before it and ends on a byte, so it can go anywhere in anybody's stream. */
  get deflated(): Buffer {
    this.#deflated ??= deflateRawSync(this.plain, { level: 3, finishFlush: constants.Z_SYNC_FLUSH });
    return this.#deflated;
  }
}

export class EventStream {
  readonly response: Response;
  readonly #isCompressed: boolean;
  #controller?: ReadableStreamDefaultController<Uint8Array>;
  #checksum = 0;
  #length = 0;

  constructor(request: Request) {
    this.#isCompressed = acceptsGzip(request);
    const body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.#controller = controller;
        },
        cancel: () => {
          this.#controller = undefined;
        },
      },
      new ByteLengthQueuingStrategy({ highWaterMark: LARGEST_BACKLOG }),
    );
    const headers = new Headers({
      "content-type": "text/event-stream",
      "cache-control": "no-store",
      "x-accel-buffering": "no",
    });
    if (this.#isCompressed) {
      headers.set("content-encoding", "gzip");
      this.#controller?.enqueue(GZIP_HEADER);
    }
    this.response = new Response(body, { headers });
  }

  /** Says whether the viewer is still there, and keeping up. */
  send(event: EncodedEvent): boolean {
    if (!this.#controller || (this.#controller.desiredSize ?? 0) <= 0) return false;
    this.#controller.enqueue(this.#isCompressed ? event.deflated : event.plain);
    this.#checksum = Bun.hash.crc32(event.plain, this.#checksum);
    this.#length += event.plain.length;
    return true;
  }

  close(): void {
    if (this.#isCompressed) {
      const trailer = Buffer.alloc(8);
      trailer.writeUInt32LE(this.#checksum);
      trailer.writeUInt32LE(this.#length % 2 ** 32, 4);
      this.#controller?.enqueue(Buffer.concat([LAST_DEFLATE_BLOCK, trailer]));
    }
    this.#controller?.close();
    this.#controller = undefined;
  }
}
