import { S3Client, type S3File } from "bun";
import { refuse } from "../common/refusal.ts";
import { MIB } from "../common/sizes.ts";
import type { Shelf } from "./blob-shelf.ts";
import type { Content } from "./content.ts";
import type { Settings } from "./settings.ts";

// S3 takes at most 10,000 parts, and each one that is in flight is held in memory.
const SMALLEST_PART = 8 * MIB;
const MOST_PARTS = 10_000;

/** New blobs go to the bucket. Those that were on `disk` before there was one are still read from there. */
export function s3Shelf(url: string, settings: Settings, disk: Shelf): Shelf {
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
      await objectOf(sha256).write(new Response(file.stream()), { partSize, queueSize: 2 });
    },
    get(blob) {
      // A file that is not there has no size.
      const local = disk.get(blob);
      return local.size > 0 ? local : rangeOf(objectOf(blob.sha256), 0, blob.size);
    },
    async remove(sha256) {
      await Promise.all([objectOf(sha256).delete(), disk.remove(sha256)]);
    },
  };
}

/** Bun's own object does not know its size, and as a response's body becomes a redirect to the bucket. */
function rangeOf(object: S3File, start: number, end: number): Content {
  return {
    size: end - start,
    slice: (from, to) => rangeOf(object, start + from, Math.min(start + to, end)),
    stream: () => (start < end ? object.slice(start, end) : new Blob([])).stream(),
  };
}
