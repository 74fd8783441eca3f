// The text of the files that a report is about, as one commit has them.
import { isUtf8 } from "node:buffer";
import { chunksOf } from "../../common/chunks.ts";
import { MIB } from "../../common/sizes.ts";
import { listTree, readBlobs, type TreeEntry } from "../../git/trees.ts";

const LARGEST_FILE = 8 * MIB;
const PATHS_AT_ONCE = 500;
const BYTES_AT_ONCE = 4 * MIB;

/** Each line has its own line break. `isExact` is false if the file is not UTF-8, so that some bytes were lost. */
export type SourceFile = { path: string; lines: string[]; isExact: boolean };

/** A few are held at a time. What is missing, too large or not a plain file is left out. */
export async function* readSourceFiles(directory: string, sha: string, paths: string[]): AsyncGenerator<SourceFile> {
  for (const chunk of chunksOf(paths, PATHS_AT_ONCE)) {
    const entries = await listTree(directory, sha, chunk);
    for (const batch of bySize(entries.filter(({ mode, size }) => mode.startsWith("100") && size <= LARGEST_FILE))) {
      for (const [index, bytes] of (await readBlobs(directory, batch)).entries()) {
        const { path } = batch[index] as TreeEntry;
        yield { path, lines: bytes.toString().split(/(?<=\n)/), isExact: isUtf8(bytes) };
      }
    }
  }
}

function bySize(entries: TreeEntry[]): Iterable<TreeEntry[]> {
  let total = 0;
  const batchOf = ({ size }: TreeEntry): number => {
    total += size;
    return Math.floor(total / BYTES_AT_ONCE);
  };
  return Map.groupBy(entries, batchOf).values();
}
