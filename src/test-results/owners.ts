// Whose a test is. The repository's own rules come after CODEOWNERS, and the last rule that matches decides.
import { refuse } from "../common/refusal.ts";
import { MIB } from "../common/sizes.ts";
import { quote } from "../common/words.ts";
import { tipOf } from "../forge/pulls/comparison.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import { readFirstText } from "../git/trees.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Test } from "./tests.ts";

const CODEOWNERS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];
const MOST_RULES = 10_000;

export type OwnerRule = { pattern: string; owner: string };
export type OwnerFinder = (test: Pick<Test, "file" | "scope">) => string | null;

export function listOwnerRules(db: Db, repositoryId: number): OwnerRule[] {
  const sql = "SELECT pattern, owner FROM test_owner_rules WHERE repositoryId = $repositoryId ORDER BY id";
  return db.all(sql, { repositoryId });
}

export function setOwnerRule(db: Db, repositoryId: number, rule: OwnerRule): void {
  const sql = "REPLACE INTO test_owner_rules (repositoryId, pattern, owner) VALUES ($repositoryId, $pattern, $owner)";
  db.run(sql, { repositoryId, ...rule });
}

export function deleteOwnerRule(db: Db, repositoryId: number, pattern: string): void {
  const sql = "DELETE FROM test_owner_rules WHERE repositoryId = $repositoryId AND pattern = $pattern";
  if (db.run(sql, { repositoryId, pattern }) === 0) refuse("not_found", `There is no rule for ${quote(pattern)}.`);
}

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

/** A test with no file is matched by its scope. */
export function ownerFinder(rules: OwnerRule[]): OwnerFinder {
  const compiled = rules.map(({ pattern, owner }) => ({ owner, globs: globsFor(pattern), word: longestWord(pattern) }));
  return ({ file, scope }) => {
    const path = file ?? scope;
    const rule = compiled.findLast(({ globs, word }) => path.includes(word) && globs.some((glob) => glob.match(path)));
    return rule?.owner || null;
  };
}

export async function loadOwners(app: App, repository: Repository): Promise<OwnerFinder> {
  const tip = tipOf(app.db, repository, repository.defaultBranch);
  const text = tip && (await readFirstText(gitDirectory(app, repository), tip, CODEOWNERS, MIB));
  const written = parseCodeowners(text ?? "").slice(0, MOST_RULES);
  return ownerFinder([...written, ...listOwnerRules(app.db, repository.id)]);
}
