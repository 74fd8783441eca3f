import * as v from "valibot";
import { refuse } from "../common/refusal.ts";
import { MIB } from "../common/sizes.ts";
import type { Bytes } from "../store/blobs.ts";
import type { Content } from "../store/content.ts";

/** An answer that is bytes rather than JSON. */
export class Download {
  constructor(
    readonly type: string,
    readonly body: string | Content | ReadableStream | AsyncIterable<string | Uint8Array>,
    readonly fileName?: string,
  ) {}
}

/** An input that is bytes rather than JSON. `statedSize` is what the sender says, or 0. */
export class Upload {
  constructor(
    readonly bytes: Bytes,
    readonly statedSize: number,
  ) {}

  async readUpTo(limit: number): Promise<Buffer<ArrayBuffer>> {
    if (this.statedSize > limit) refuseOver(limit);
    const parts: Uint8Array[] = [];
    let size = 0;
    for await (const part of this.bytes) {
      size += part.length;
      if (size > limit) refuseOver(limit);
      parts.push(part);
    }
    return Buffer.concat(parts);
  }
}

export function refuseOver(limit: number): never {
  return refuse("too_large", `The request is over the limit of ${limit / MIB} MiB.`);
}

export const UploadedFile = v.instance(Upload, "must be the request's body, sent as application/octet-stream");
