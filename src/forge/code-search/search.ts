// Searches a commit's files in order, a batch at a time, until a page is full or its time is up.
import { Pacer } from "../../common/pacing.ts";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { duration, SECOND } from "../../common/time.ts";
import { type ListedFile, listAllFiles } from "../../git/file-list.ts";
import { blobsMatching, type Grep, LARGEST_SEARCHED_FILE } from "../../git/grep.ts";
import { type GitReader, heavyReads } from "../../git/heavy-reads.ts";
import { unlessTooSlow } from "../../git/tree-limits.ts";
import { excerptsOf, type FileMatch } from "./excerpts.ts";
import type { CodeQuery } from "./query.ts";

/** A position counts the commit's files, whether or not they match. */
type SearchRange = { commit: string; start: number; limit: number };
type Progress = { found: ListedFile[]; position: number; largeFiles: number; isFull: boolean };

export type CodeResults = {
  files: FileMatch[];
  next?: number;
  largeFiles: number;
  isOutOfTime: boolean;
  isCut: boolean;
};

const LONGEST_SEARCH = 5 * SECOND;
// The ids of a batch have to fit a command line.
const MOST_BATCH_FILES = 4000;
const LARGEST_BATCH = 16 * MIB;

export async function searchCode(reader: GitReader, query: CodeQuery, range: SearchRange): Promise<CodeResults> {
  const { files, isCut } = await listAllFiles(reader, range.commit);
  const grepUntil = (signal: AbortSignal): Grep => ({ directory: reader.directory, terms: query.terms, signal });
  return heavyReads.run(reader.caller, async () => {
    const progress: Progress = { found: [], position: range.start, largeFiles: 0, isFull: false };
    const scan = async (signal: AbortSignal): Promise<void> => {
      while (progress.position < files.length && !progress.isFull) {
        await searchBatch(grepUntil(signal), query, files, range.limit, progress);
      }
    };
    await unlessTooSlow(scan, LONGEST_SEARCH);
    const { found, position, largeFiles, isFull } = progress;
    const next = position < files.length ? position : undefined;
    if (next === range.start) refuseAsSlow();
    const matches = await unlessTooSlow((signal) => excerptsOf(grepUntil(signal), found), LONGEST_SEARCH);
    return { files: matches ?? refuseAsSlow(), next, largeFiles, isOutOfTime: next !== undefined && !isFull, isCut };
  });
}

function refuseAsSlow(): never {
  const advice = "Simplify the pattern, or narrow it with path:.";
  return refuse("too_large", `This search took over the limit of ${duration(LONGEST_SEARCH)}. ${advice}`);
}

/** Moves `progress` on only once git has answered, so that a search that is stopped can go on from there. */
async function searchBatch(
  grep: Grep,
  query: CodeQuery,
  files: ListedFile[],
  limit: number,
  progress: Progress,
): Promise<void> {
  const pacer = new Pacer();
  const batch: { file: ListedFile; position: number }[] = [];
  let end = progress.position;
  for (let bytes = 0; end < files.length && batch.length < MOST_BATCH_FILES && bytes < LARGEST_BATCH; end++) {
    if (pacer.isDue) await pacer.pause().then(() => grep.signal.throwIfAborted());
    const file = files[end] as ListedFile;
    if (!query.includesPath(file.path)) continue;
    batch.push({ file, position: end });
    if (isSearchable(file)) bytes += file.size;
  }

  const blobs = batch.filter(({ file }) => isSearchable(file)).map(({ file }) => file.sha);
  const matching = blobs.length > 0 ? await blobsMatching(grep, blobs) : new Set();
  for (const { file, position } of batch) {
    if (!isSearchable(file)) progress.largeFiles++;
    if (!matching.has(file.sha)) continue;
    if (progress.found.length === limit) {
      Object.assign(progress, { position, isFull: true });
      return;
    }
    progress.found.push(file);
  }
  progress.position = end;
}

function isSearchable({ size }: ListedFile): boolean {
  return size <= LARGEST_SEARCHED_FILE;
}
