// Who is told about which runs. Each rule narrows by workflow, branch, job and outcome.
import { basename } from "node:path";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { findWorkflow, listWorkflows, type WorkflowRow } from "../engine/dispatch/workflows.ts";
import type { Repository } from "../forge/repositories.ts";
import type { Db } from "../store/database.ts";
import { matcher } from "../workflow/patterns.ts";

export const OUTCOMES = ["failure", "recovery", "success", "always", "gate"] as const;

export type NewRule = {
  userId: number;
  workflow: string;
  branch: string;
  job: string;
  outcome: (typeof OUTCOMES)[number];
};
export type Rule = NewRule & { id: number; user: string };

const MOST_RULES_OF_A_PERSON = 50;

export function listRules(db: Db, repositoryId: number): Rule[] {
  return db.all(
    `SELECT rules.*, accounts.name AS user FROM notification_rules rules JOIN accounts ON accounts.id = userId
     WHERE repositoryId = $repositoryId ORDER BY rules.id`,
    { repositoryId },
  );
}

export function addRule(db: Db, repository: Repository, rule: NewRule): Rule {
  const isKnown = listWorkflows(db, repository.id).some((each) => matches(rule.workflow, namesOf(each)));
  // A rule that can never match would look like cover.
  if (rule.workflow && !isKnown) findWorkflow(db, repository, rule.workflow);
  const own = listRules(db, repository.id).filter(({ userId }) => userId === rule.userId);
  if (own.length >= MOST_RULES_OF_A_PERSON) {
    refuse("conflict", `${quote(own[0]?.user ?? "")} has ${MOST_RULES_OF_A_PERSON} rules here already. Use a pattern.`);
  }
  const [id] = db.column<number>(
    `INSERT INTO notification_rules (repositoryId, userId, workflow, branch, job, outcome)
     VALUES ($repositoryId, $userId, $workflow, $branch, $job, $outcome)
     ON CONFLICT DO UPDATE SET outcome = $outcome RETURNING id`,
    { repositoryId: repository.id, ...rule },
  );
  return listRules(db, repository.id).find((each) => each.id === id) as Rule;
}

export function deleteRule(db: Db, { id }: Rule): void {
  db.run("DELETE FROM notification_rules WHERE id = $id", { id });
}

export function namesOf({ path, name }: Pick<WorkflowRow, "path" | "name">): string[] {
  return [path, basename(path), name];
}

/** A name such as "C++ (debug)" matches itself, whatever it would mean as a pattern. */
export function matches(pattern: string, names: string[]): boolean {
  return ["", "*", ...names].includes(pattern) || names.some(matcher([pattern]));
}

/** Whoever wrote the narrower rule said what they cared about. */
export function narrowestFirst(rules: Rule[]): Rule[] {
  const narrowness = ({ job, outcome }: Rule): number => (job ? 2 : 0) + (outcome === "recovery" ? 1 : 0);
  return rules.toSorted((a, b) => narrowness(b) - narrowness(a));
}
