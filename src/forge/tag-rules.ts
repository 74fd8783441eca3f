// The rules that protect tags. Only those who may bypass a rule can move or delete a tag that it covers.
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { Db } from "../store/database.ts";
import { matcher } from "../workflow/patterns.ts";
import type { BypassList } from "./bypass.ts";

/** With `restrictsCreation`, they are also the only ones who can create it. */
export type TagRule = { pattern: string; restrictsCreation: boolean; bypass: BypassList };

export function listTagRules(db: Db, repositoryId: number): TagRule[] {
  const sql = "SELECT rule FROM tag_rules WHERE repositoryId = $repositoryId ORDER BY pattern";
  return db.column<string>(sql, { repositoryId }).map((rule) => JSON.parse(rule));
}

export function rulesForTag(db: Db, repositoryId: number, tag: string): TagRule[] {
  return listTagRules(db, repositoryId).filter(({ pattern }) => pattern === tag || matcher([pattern])(tag));
}

export function setTagRule(db: Db, repositoryId: number, rule: TagRule): void {
  const row = { repositoryId, pattern: rule.pattern, rule: JSON.stringify(rule) };
  db.run("INSERT OR REPLACE INTO tag_rules VALUES ($repositoryId, $pattern, $rule)", row);
}

export function deleteTagRule(db: Db, repositoryId: number, pattern: string): void {
  const sql = "DELETE FROM tag_rules WHERE repositoryId = $repositoryId AND pattern = $pattern";
  if (db.run(sql, { repositoryId, pattern }) === 0) refuse("not_found", `There is no rule for ${quote(pattern)}.`);
}
