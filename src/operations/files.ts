import * as v from "valibot";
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
}

export const UploadedFile = v.instance(Upload, "must be the request's body, sent as application/octet-stream");
