import { S3Client, type S3File } from "bun";
import { refuse } from "../common/refusal.ts";
import { MIB } from "../common/sizes.ts";
import { SECOND } from "../common/time.ts";
import type { BlobBackend } from "./blob-backend.ts";
import type { Content } from "./content.ts";
import type { Settings } from "./settings.ts";

// S3 takes at most 10,000 parts, and each one that is in flight is held in memory.
const SMALLEST_PART = 8 * MIB;
const MOST_PARTS = 10_000;

// The waits double, and add up to about six seconds.
const MOST_TRIES = 6;
const FIRST_RETRY_DELAY = SECOND / 5;

/** Answers that another try would only repeat. Bun gives S3's code for an error, and not its status. */
const FINAL_CODES =
  /^(NoSuch|AccessDenied|AllAccessDisabled|Invalid|Signature|Authorization|Expired|EntityToo|ERR_S3_)/;

/** New blobs go to the bucket. Those that were on `disk` before there was one are still read from there. */
export function s3Backend(url: string, settings: Settings, disk: BlobBackend): BlobBackend {
  const { s3_access_key_id: accessKeyId, s3_secret_access_key: secretAccessKey, s3_region: region } = settings;
  if (!accessKeyId || !secretAccessKey) refuse("invalid", "s3_url needs s3_access_key_id and s3_secret_access_key.");
  const { origin: endpoint, pathname } = new URL(url);
  const [bucket, ...prefix] = pathname.split("/").filter(Boolean);
  const client = new S3Client({ endpoint, bucket, region, accessKeyId, secretAccessKey });
  const objectOf = (sha256: string): S3File => client.file([...prefix, sha256.slice(0, 2), sha256].join("/"));

  return {
    async put(sha256, path) {
      const file = Bun.file(path);
      const partSize = Math.max(SMALLEST_PART, Math.ceil(file.size / MOST_PARTS));
      await withRetries(() => objectOf(sha256).write(new Response(file.stream()), { partSize, queueSize: 2 }));
    },
    get(blob) {
      // A file that is not there has no size.
      const local = disk.get(blob);
      return local.size > 0 ? local : rangeOf(objectOf(blob.sha256), 0, blob.size);
    },
    async remove(sha256) {
      await Promise.all([withRetries(() => objectOf(sha256).delete()), disk.remove(sha256)]);
    },
  };
}

/** Bun's own object does not know its size, and as a response's body becomes a redirect to the bucket. */
function rangeOf(object: S3File, start: number, end: number): Content {
  return {
    size: end - start,
    slice: (from, to) => rangeOf(object, start + from, Math.min(start + to, end)),
    stream: () => streamOf(object, start, end),
  };
}

/** A read that breaks off goes on from the byte that it had reached. */
function streamOf(object: S3File, start: number, end: number): ReadableStream<Uint8Array> {
  let position = start;
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  let isCancelled = false;
  const readMore = async (): Promise<Uint8Array | undefined> => {
    if (isCancelled) return undefined;
    reader ??= object.slice(position, end).stream().getReader();
    try {
      const { value } = await reader.read();
      if (!value && !isCancelled) throw new Error(`S3 sent ${end - position} bytes too few of ${object.name}.`);
      return value;
    } catch (error) {
      reader = undefined;
      throw error;
    }
  };
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const bytes = position < end ? await withRetries(readMore) : undefined;
      if (isCancelled) return;
      if (!bytes) return controller.close();
      position += bytes.length;
      controller.enqueue(bytes);
    },
    cancel(reason) {
      isCancelled = true;
      return reader?.cancel(reason);
    },
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}

async function withRetries<Result>(request: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await request();
    } catch (error) {
      if (tries === MOST_TRIES || FINAL_CODES.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
    await Bun.sleep(FIRST_RETRY_DELAY * 2 ** (tries - 1));
  }
}
