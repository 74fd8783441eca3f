// The rules that protect branches. A protected branch is never deleted or force-pushed, by anybody.
import type { Sender } from "../accounts/actor.ts";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { branchOf, tagOf } from "../git/refs.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { matcher } from "../workflow/patterns.ts";
import { type BypassList, mayBypass } from "./bypass.ts";
import { wakeQueue } from "./queue/entries.ts";
import { rulesForTag } from "./tag-rules.ts";

export const LONGEST_QUEUE_TIMEOUT_MINUTES = 24 * 60;

export type Protection = {
  requiredChecks: string[];
  requiredApprovals: number;
  /** An approval counts only for the commit that it was given on. */
  dismissesStaleApprovals: boolean;
  /** Each changed file that CODEOWNERS gives to somebody needs the approval of one of them. */
  requiresCodeOwners: boolean;
  requiresResolvedThreads: boolean;
  /** The head has to contain the base's tip. A queue tests on that anyway, so with one this has no effect. */
  requiresUpToDate: boolean;
  usesQueue: boolean;
  queueTimeoutMinutes: number;
};

/** `pattern` is a branch's name, or a pattern as in a workflow's `branches`. */
export type BranchRule = Protection & { pattern: string; bypass: BypassList };

export function listRules(db: Db, repositoryId: number): BranchRule[] {
  const sql = "SELECT rule FROM branch_rules WHERE repositoryId = $repositoryId ORDER BY pattern";
  return db.column<string>(sql, { repositoryId }).map((rule) => JSON.parse(rule));
}

function covers({ pattern }: BranchRule, branch: string): boolean {
  return pattern === branch || matcher([pattern])(branch);
}

/** Every rule that matches applies, so adding one never weakens another. */
export function protectionOf(db: Db, repositoryId: number, branch: string): Protection | undefined {
  return protectionUnder(listRules(db, repositoryId), branch);
}

/** With the pattern of the first rule that matches. */
export function protectionUnder(rules: BranchRule[], branch: string): (Protection & { pattern: string }) | undefined {
  const matching = rules.filter((rule) => covers(rule, branch));
  const protection = combine(matching);
  return protection && { ...protection, pattern: matching[0]?.pattern ?? branch };
}

/** What is left of it without the rules that the sender may bypass. */
export function protectionBinding(
  db: Db,
  repositoryId: number,
  branch: string,
  sender: Sender,
): Protection | undefined {
  const rules = listRules(db, repositoryId).filter((rule) => covers(rule, branch));
  return combine(rules.filter(({ bypass }) => !mayBypass(db, repositoryId, bypass, sender)));
}

function combine(rules: BranchRule[]): Protection | undefined {
  if (rules.length === 0) return undefined;
  const queues = rules.filter(({ usesQueue }) => usesQueue);
  return {
    requiredChecks: [...new Set(rules.flatMap(({ requiredChecks }) => requiredChecks))],
    requiredApprovals: Math.max(...rules.map(({ requiredApprovals }) => requiredApprovals)),
    dismissesStaleApprovals: rules.some(({ dismissesStaleApprovals }) => dismissesStaleApprovals),
    requiresCodeOwners: rules.some(({ requiresCodeOwners }) => requiresCodeOwners),
    requiresResolvedThreads: rules.some(({ requiresResolvedThreads }) => requiresResolvedThreads),
    requiresUpToDate: rules.some(({ requiresUpToDate }) => requiresUpToDate),
    usesQueue: queues.length > 0,
    queueTimeoutMinutes: Math.max(0, ...queues.map(({ queueTimeoutMinutes }) => queueTimeoutMinutes)),
  };
}

export function protectedAmong(db: Db, repositoryId: number, refs: string[]): string[] {
  const rules = listRules(db, repositoryId);
  return refs.filter((ref) => {
    const branch = branchOf(ref);
    return branch !== undefined && rules.some((rule) => covers(rule, branch));
  });
}

/** Workflows and identity tokens trust this, so a tag that any writer can create does not count. */
export function isProtected(db: Db, repositoryId: number, ref: string): boolean {
  const tag = tagOf(ref);
  if (tag) return rulesForTag(db, repositoryId, tag).some(({ restrictsCreation }) => restrictsCreation);
  return protectedAmong(db, repositoryId, [ref]).length > 0;
}

export function setRule(app: App, repositoryId: number, rule: BranchRule): void {
  if (rule.usesQueue && rule.requiredChecks.length === 0) {
    refuse("invalid", "A merge queue needs at least one required check, or it would have nothing to wait for.");
  }
  app.db.transaction(() => {
    app.db.run("INSERT OR REPLACE INTO branch_rules VALUES ($repositoryId, $pattern, $rule)", {
      repositoryId,
      pattern: rule.pattern,
      rule: JSON.stringify(rule),
    });
    wakeQueue(app, repositoryId);
  });
}

export function deleteRule(app: App, repositoryId: number, pattern: string): void {
  app.db.transaction(() => {
    const sql = "DELETE FROM branch_rules WHERE repositoryId = $repositoryId AND pattern = $pattern";
    if (app.db.run(sql, { repositoryId, pattern }) === 0) {
      refuse("not_found", `There is no rule for ${quote(pattern)}.`);
    }
    wakeQueue(app, repositoryId);
  });
}
