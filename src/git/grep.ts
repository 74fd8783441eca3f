// Searching files by their ids, so that the caller decides which are read. Only git runs a user's regular expression.
import { refuse } from "../common/refusal.ts";
import { KIB, MIB } from "../common/sizes.ts";
import { GitError, type GitOptions, gitExcerpt, streamRecords } from "./spawn.ts";

export type SearchTerm = { text: string; isRegex: boolean };
export type Grep = { directory: string; terms: SearchTerm[]; signal: AbortSignal };

/** `offset` is where in `bytes` the first match starts. */
export type GrepLine = { sha: string; number: number; offset: number; bytes: Buffer };

export const LARGEST_SEARCHED_FILE = MIB;
const LARGEST_MATCH_LISTING = 256 * KIB;
const NO_MATCH = 1;

function invocation(
  { terms, signal }: Grep,
  flags: string[],
  blobs: string[],
): { args: string[]; options: GitOptions } {
  const hasRegex = terms.some(({ isRegex }) => isRegex);
  const patterns = terms.map(({ text, isRegex }) =>
    hasRegex && !isRegex ? text.replace(/[!-/:-@[-^`{-~]/g, "\\$&") : text,
  );
  const syntax = hasRegex ? "--perl-regexp" : "--fixed-strings";
  const common = ["-z", "-I", "--ignore-case", "--threads=1", syntax, "-f", "-"];
  // Bytes are quicker to search, but the case of "É" and the meaning of "." need characters.
  const needsUnicode = hasRegex || terms.some(({ text }) => /\P{ASCII}/u.test(text));
  const env = { LC_ALL: needsUnicode ? "C.UTF-8" : "C" };
  return {
    args: ["grep", ...flags, ...common, ...new Set(blobs), "--"],
    options: {
      input: `${patterns.join("\n")}\n`,
      signal,
      env,
      config: { "core.warnAmbiguousRefs": "false" },
      goodStatus: NO_MATCH,
    },
  };
}

/** The files that have every term. */
export async function blobsMatching(grep: Grep, blobs: string[]): Promise<Set<string>> {
  const flags = ["--files-with-matches", ...(grep.terms.length > 1 ? ["--all-match"] : [])];
  const { args, options } = invocation(grep, flags, blobs);
  const { bytes } = await gitExcerpt(grep.directory, args, MIB, options).catch(explain);
  return new Set(bytes.toString().split("\0"));
}

/** Each file's first lines that have any of the terms. */
export async function* linesMatching(grep: Grep, blobs: string[], most: number): AsyncIterable<GrepLine> {
  const { args, options } = invocation(grep, ["--line-number", "--column", `--max-count=${most}`], blobs);
  const records = streamRecords(grep.directory, args, { ...options, end: "\n", longest: LARGEST_SEARCHED_FILE + KIB });
  try {
    for await (const record of records) {
      const [start = "", sha = "", number, column] =
        /^(\w+)\0(\d+)\0(\d+)\0/.exec(record.toString("latin1", 0, 100)) ?? [];
      yield { sha, number: Number(number), offset: Number(column) - 1, bytes: record.subarray(start.length) };
    }
  } catch (error) {
    explain(error);
  }
}

/** What the terms matched in those same lines, by `sha:line`, as far as a short listing goes. */
export async function textsMatched(grep: Grep, blobs: string[], most: number): Promise<Map<string, Set<string>>> {
  const { args, options } = invocation(grep, ["--line-number", "--only-matching", `--max-count=${most}`], blobs);
  const { bytes } = await gitExcerpt(grep.directory, args, LARGEST_MATCH_LISTING, options).catch(explain);
  const texts = new Map<string, Set<string>>();
  for (const record of bytes.toString().split("\n").slice(0, -1)) {
    const [sha, number, text] = record.split("\0");
    const key = `${sha}:${number}`;
    if (text) texts.set(key, (texts.get(key) ?? new Set<string>()).add(text));
  }
  return texts;
}

function explain(error: unknown): never {
  const message = error instanceof GitError ? error.message : "";
  const [, pattern, fault] = /fatal: In '[^']*' at \d+, '(.*)': (.*)$/s.exec(message) ?? [];
  if (fault)
    refuse("invalid", `/${pattern}/ is not a regular expression: ${fault}. Put it in quotes to find it as it is.`);
  if (/pcre2\w*match failed/.test(message)) {
    refuse(
      "too_large",
      "This regular expression is over the limit of work for one match. Use fewer repeats inside repeats.",
    );
  }
  if (message.includes("USE_LIBPCRE")) {
    refuse("unavailable", "This server's git was built without PCRE, so it can search only for words and phrases.");
  }
  throw error;
}
