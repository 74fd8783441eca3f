// Which commit last changed each line of a file.
import { LruCache } from "../common/lru-cache.ts";
import { refuse } from "../common/refusal.ts";
import { byteSize, KIB, MIB } from "../common/sizes.ts";
import { duration, SECOND } from "../common/time.ts";
import { BOUNDED_MEMORY, type GitReader, heavyReads, LARGEST_READ } from "./heavy-reads.ts";
import { git, streamRecords } from "./spawn.ts";
import { isOverAllocation, unlessTooSlow } from "./tree-limits.ts";
import { LONGEST_PATH, readFirstText } from "./trees.ts";

/** Neighbouring lines from one commit. `previous` is the file just before it, with the line that is nearest to these. */
export type BlameRange = {
  line: number;
  count: number;
  sha: string;
  previous: { sha: string; path: string; line: number } | null;
};

/** `ignored` is how many commits were looked through. */
export type Blame = { ranges: BlameRange[]; ignored: number };
type BlameRequest = { commit: string; path: string; ignoresRevisions: boolean };

const IGNORE_FILE = ".git-blame-ignore-revs";
const MOST_IGNORED = 2000;
const LONGEST_BLAME = 10 * SECOND;
// Quoting can make four characters of each byte of a path.
const LONGEST_RECORD = 4 * LONGEST_PATH + KIB;
const RANGE_BYTES = 200;

const blames = new LruCache<string, Blame>(16 * MIB, ({ ranges }) => {
  return ranges.reduce((sum, { previous }) => sum + RANGE_BYTES + (previous?.path.length ?? 0), RANGE_BYTES);
});

export async function blameFile({ directory, caller }: GitReader, request: BlameRequest): Promise<Blame> {
  const key = JSON.stringify([directory, request]);
  const readOnce = (): Promise<Blame> => blames.load(key, () => readBlame(directory, request));
  return blames.load(key, () => heavyReads.run(caller, readOnce));
}

async function readBlame(directory: string, { commit, path, ignoresRevisions }: BlameRequest): Promise<Blame> {
  const ignored = ignoresRevisions ? await ignoredCommits(directory, commit) : [];
  const args = ["blame", "--incremental", ...ignored.map((sha) => `--ignore-rev=${sha}`), commit, "--", path];
  const read = (signal: AbortSignal): Promise<BlameRange[]> => {
    const options = { end: "\n", longest: LONGEST_RECORD, signal, env: BOUNDED_MEMORY };
    return parseRanges(streamRecords(directory, args, options));
  };
  const ranges = await unlessTooSlow(read, LONGEST_BLAME).catch((error) => {
    if (!isOverAllocation(error)) throw error;
    refuse(
      "too_large",
      `This file's history has a version or a commit over the limit of ${byteSize(LARGEST_READ)}. Use a clone.`,
    );
  });
  if (!ranges) refuse("too_large", `This blame took over the limit of ${duration(LONGEST_BLAME)}. Use a clone.`);
  return { ranges: joinNeighbours(ranges), ignored: ignored.length };
}

/** Git stops at a line that names no commit, as those of a squashed branch do not. Here such a line is passed over. */
async function ignoredCommits(directory: string, commit: string): Promise<string[]> {
  const text = (await readFirstText(directory, commit, [IGNORE_FILE], MIB)) ?? "";
  const named = [...new Set(text.match(/(?<=^[ \t]{0,80})[0-9a-f]{40}\b/gim))].slice(-MOST_IGNORED);
  if (named.length === 0) return [];
  const input = `${named.join("\n")}\n`;
  const found = await git(directory, ["cat-file", "--batch-check=%(objectname) %(objecttype)"], { input });
  return found.match(/^\w+(?= commit$)/gm) ?? [];
}

async function parseRanges(records: AsyncIterable<Buffer>): Promise<BlameRange[]> {
  const ranges: BlameRange[] = [];
  let lineThen = 0;
  for await (const record of records) {
    // One character to a byte, which is what a quoted path's escapes stand for.
    const text = record.toString("latin1");
    const [, sha, original, line, count] = /^([0-9a-f]{40}) (\d+) (\d+) (\d+)$/.exec(text) ?? [];
    if (sha) {
      ranges.push({ line: Number(line), count: Number(count), sha, previous: null });
      lineThen = Number(original);
    }
    const [, parent, path] = /^previous (\w+) (.+)$/s.exec(text) ?? [];
    const range = ranges.at(-1);
    if (range && parent && path) range.previous = { sha: parent, path: unquote(path), line: lineThen };
  }
  return ranges;
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

function unquote(path: string): string {
  if (!path.startsWith('"')) return path;
  const bytes = path.slice(1, -1).replace(/\\(?:([0-7]{3})|(.))/g, (_, octal: string | undefined, letter: string) => {
    return octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter);
  });
  return Buffer.from(bytes, "latin1").toString();
}

function joinNeighbours(ranges: BlameRange[]): BlameRange[] {
  const joined: BlameRange[] = [];
  for (const range of ranges.toSorted((one, other) => one.line - other.line)) {
    const last = joined.at(-1);
    if (last?.sha === range.sha) last.count += range.count;
    else joined.push(range);
  }
  return joined;
}
