// A report as it is stored: a line of JSON for each file, compressed.
import { Pacer } from "../common/pacing.ts";
import { addFile, type CoveredFiles } from "./lines.ts";

export function pack(files: CoveredFiles): Buffer {
  const rows = [...files.keys()].sort().map((path) => JSON.stringify(files.get(path)));
  return Bun.zstdCompressSync(rows.join("\n"), { level: 9 });
}

/** Merges the report into `files`, and lets other requests in meanwhile. */
export async function unpackInto(files: CoveredFiles, packed: Uint8Array): Promise<void> {
  const text = await Bun.zstdDecompress(packed);
  const pacer = new Pacer();
  for (let start = 0; start < text.length; ) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    addFile(files, JSON.parse(text.toString("utf8", start, end)));
    start = end + 1;
    if (pacer.isDue) await pacer.pause();
  }
}
