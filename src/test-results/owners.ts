// Whose a test is. The repository's own rules come after CODEOWNERS, and the last rule that matches decides.
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { type OwnerRule, ownerMatcher, readCodeowners } from "../forge/codeowners.ts";
import { tipOf } from "../forge/refs.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Test } from "./tests.ts";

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

/** A test with no file is matched by its scope. */
export function ownerFinder(rules: OwnerRule[]): OwnerFinder {
  const ownerOf = ownerMatcher(rules);
  return ({ file, scope }) => ownerOf(file ?? scope);
}

export async function loadOwners(app: App, repository: Repository): Promise<OwnerFinder> {
  const tip = tipOf(app.db, repository, repository.defaultBranch);
  const written = tip ? await readCodeowners(gitDirectory(app, repository), tip) : [];
  return ownerFinder([...written, ...listOwnerRules(app.db, repository.id)]);
}
