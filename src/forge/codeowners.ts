// The CODEOWNERS file. The last rule that matches a path decides.
import { MIB } from "../common/sizes.ts";
import { readFirstText } from "../git/trees.ts";

const CODEOWNERS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

const MOST_RULES = 10_000;

export type OwnerRule = { pattern: string; owner: string };

export function parseCodeowners(text: string): OwnerRule[] {
  return text.split("\n").flatMap((line) => {
    const [pattern, ...owners] = line
      .replace(/(^|\s)#.*/s, "")
      .trim()
      .split(/(?<!\\)\s+/);
    return pattern ? { pattern: pattern.replaceAll("\\ ", " "), owner: owners.join(" ") } : [];
  });
}

/** As in CODEOWNERS: a pattern with no slash matches at any depth, and one that names a folder matches all within. */
function globsFor(pattern: string): Bun.Glob[] {
  const bare = pattern.replace(/^\/|\/$/g, "").replace(/[[\]{}!]/g, "\\$&");
  const placed = /\/./.test(pattern) ? bare : `**/${bare}`;
  const itself = new Bun.Glob(placed);
  const within = new Bun.Glob(`${placed}/**`);
  if (pattern.endsWith("/*")) return [itself];
  return pattern.endsWith("/") ? [within] : [itself, within];
}

/** A path that matches has to hold this, which is far quicker to ask. */
function longestWord(pattern: string): string {
  return pattern.split(/[*?/]|\\./).reduce((longest, word) => (word.length > longest.length ? word : longest));
}

export async function readCodeowners(directory: string, commit: string): Promise<OwnerRule[]> {
  return parseCodeowners((await readFirstText(directory, commit, CODEOWNERS, MIB)) ?? "").slice(0, MOST_RULES);
}

/** It gives a path's owners with spaces between them, or null if it has none. */
export function ownerMatcher(rules: OwnerRule[]): (path: string) => string | null {
  const compiled = rules.map(({ pattern, owner }) => ({ owner, globs: globsFor(pattern), word: longestWord(pattern) }));
  return (path) => {
    const rule = compiled.findLast(({ globs, word }) => path.includes(word) && globs.some((glob) => glob.match(path)));
    return rule?.owner || null;
  };
}
