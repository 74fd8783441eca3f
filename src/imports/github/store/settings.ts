// Branch rules, environments and variables. What has been changed here is kept, whatever the source says of it.

import { allOf, quote } from "../../../common/words.ts";
import { ownerDefaultToken } from "../../../engine/records/default-token.ts";
import { environmentNamed, listEnvironments, saveEnvironment } from "../../../engine/records/environments.ts";
import { changeRunSettings, runSettingsOf } from "../../../engine/records/run-settings.ts";
import { can, writersAmong } from "../../../forge/access.ts";
import { type BypassList, NO_BYPASS } from "../../../forge/bypass.ts";
import { listRules, setRule } from "../../../forge/protection.ts";
import { MERGE_METHODS } from "../../../forge/pulls/pulls.ts";
import { listTagRules, setTagRule } from "../../../forge/tag-rules.ts";
import { holder } from "../../../secrets/holders.ts";
import type { Bindings } from "../../../store/database.ts";
import {
  type BranchRule,
  type Environment,
  type Kind,
  type MergeSettings,
  type Reserved,
  type TagRule,
  type Variable,
  variableKey,
} from "../records.ts";
import type { ImportContext } from "./import-context.ts";
import { digests } from "./ledger.ts";
import { keepVariableInStep, type VariablePlace, withdrawVariableOf } from "./variables.ts";

const USUAL_QUEUE_TIMEOUT_MINUTES = 60;
const USUAL_MERGING = { mergeMethods: MERGE_METHODS.join(","), deletesMergedBranches: 0 };

export function storeBranchRule(importing: ImportContext, rule: BranchRule): void {
  const { app, repository } = importing;
  const { pattern, required_checks: requiredChecks, queue_timeout_minutes: timeout } = rule;
  const ours = listRules(app.db, repository.id).find((each) => each.pattern === pattern);
  const theirs = {
    pattern,
    requiredChecks,
    requiredApprovals: rule.required_approvals,
    dismissesStaleApprovals: rule.dismiss_stale_approvals,
    requiresCodeOwners: rule.require_code_owners,
    requiresResolvedThreads: rule.require_resolved_threads,
    requiresUpToDate: rule.require_up_to_date,
    bypass: bypassListOf(importing, pattern, rule.bypass),
    usesQueue: timeout !== undefined,
    queueTimeoutMinutes: timeout ?? USUAL_QUEUE_TIMEOUT_MINUTES,
  };
  const pair = { kind: "branch rule", key: pattern, what: `The rule for ${pattern}`, ours, theirs } as const;
  importing.keepInStep(pair, (merged) => setRule(app, repository.id, merged));
}

export function storeTagRule(importing: ImportContext, { pattern, restrict_creation }: TagRule): void {
  const { app, repository } = importing;
  const ours = listTagRules(app.db, repository.id).find((each) => each.pattern === pattern);
  const theirs = { pattern, restrictsCreation: restrict_creation, bypass: NO_BYPASS };
  const pair = { kind: "tag rule", key: pattern, what: `The rule for the tags ${pattern}`, ours, theirs } as const;
  importing.keepInStep(pair, (merged) => setTagRule(app.db, repository.id, merged));
}

function bypassListOf(importing: ImportContext, pattern: string, logins: string[]): BypassList {
  const { app, repository } = importing;
  const ids = new Map(logins.map((login) => [login, importing.userFor(login)?.id ?? 0]));
  const writers = writersAmong(app.db, repository, [...ids.values()]);
  const unable = logins.filter((login) => !writers.has(ids.get(login) ?? 0));
  if (unable.length > 0) {
    importing.note(
      `${allOf(unable)} cannot bypass the rule for ${pattern} without write access. Grant it, and add them.`,
    );
  }
  return { users: [...writers], teams: [] };
}

export function storeMergeSettings(importing: ImportContext, settings: MergeSettings): void {
  const columns = { mergeMethods: settings.methods.join(","), deletesMergedBranches: +settings.delete_branch_on_merge };
  keepColumns(importing, "merge setting", "How pull requests are merged", columns, USUAL_MERGING);
}

export function storeDescription(importing: ImportContext, description: string): void {
  keepColumns(importing, "description", "The description", { description }, { description: "" });
}

export function storeArchiving(importing: ImportContext): void {
  keepColumns(importing, "archiving", "Archiving", { isArchived: 1 }, { isArchived: 0 });
}

/** Columns of the repository. Until they have been imported, both sides are taken to have begun with the usual values. */
function keepColumns(importing: ImportContext, kind: Kind, what: string, theirs: Bindings, usual: Bindings): void {
  const { db } = importing.app;
  const { id } = importing.repository;
  if (!importing.has(kind, "all")) importing.save(kind, "all", 0, digests(usual));
  const ours = db.get<Bindings>(`SELECT ${Object.keys(theirs).join(", ")} FROM repositories WHERE id = $id`, { id });
  const changes = importing.reconcile({ kind, key: "all", what, ours, theirs });
  if (changes) db.update("repositories", { id }, changes);
}

/** Numbers up to these are not given out here. They only ever rise. */
export function reserveNumbers({ app, repository: { id } }: ImportContext, { issues, runs }: Reserved): void {
  app.db.run(
    `UPDATE repositories SET reservedNumbers = max(reservedNumbers, $issues), lastDeletedRun = max(lastDeletedRun, $runs)
     WHERE id = $id`,
    { id, issues, runs },
  );
}

export function storeDefaultToken(importing: ImportContext, choice: "write"): void {
  const { app, repository } = importing;
  if (importing.has("token setting", "default")) return;
  if (
    [ownerDefaultToken(app.db, repository.ownerId), runSettingsOf(app.db, repository.id).default_token].includes("read")
  ) {
    importing.note(
      'The default token writes at the source, and is kept read-only here. Give "permissions" to jobs that write.',
    );
    return;
  }
  changeRunSettings(app.db, repository.id, { default_token: choice });
  importing.record("token setting", "default");
  importing.note(
    "The default token writes, as it does at the source. To change that: reviewos workflow default-token read",
  );
}

export function storeEnvironment(importing: ImportContext, environment: Environment): void {
  const { app, repository } = importing;
  const { name, branches, wait_minutes: waitMinutes } = environment;
  const here = environmentNamed(listEnvironments(app.db, repository.id), name);
  const ours = here && { branches: here.branches, waitMinutes: here.waitMinutes, reviewers: here.reviewers };
  const theirs = { branches, waitMinutes, reviewers: reviewersOf(importing, environment) };
  const pair = { kind: "environment", key: name, what: `The environment ${quote(name)}`, ours, theirs } as const;
  importing.keepInStep(pair, (rules) => saveEnvironment(app, repository.id, { name: here?.name ?? name, ...rules }));
}

/** A gate must not vanish because its reviewers have no accounts yet, so the importer holds it for them. */
function reviewersOf(importing: ImportContext, { name, reviewers, needs_review }: Environment): string[] {
  const { app, repository, importer } = importing;
  const ableName = (login: string): string | undefined => {
    const user = importing.userFor(login);
    return user && can(app.db, { kind: "user", user }, repository, "workflow:approve") ? user.name : undefined;
  };
  const able = reviewers.flatMap((login) => ableName(login) ?? []);
  const unable = reviewers.filter((login) => !ableName(login));
  if (unable.length > 0) {
    importing.note(`${allOf(unable)} cannot review ${quote(name)} without write access here. Grant it, and add them.`);
  }
  if (able.length > 0 || !needs_review) return [...new Set(able)];
  importing.note(`${importer.name} is the only reviewer of ${quote(name)} for now, and cannot approve their own runs.`);
  return [importer.name];
}

/** Undefined if its environment is not here. */
function placeOf({ app, repository }: ImportContext, variable: Omit<Variable, "value">): VariablePlace | undefined {
  const environment = environmentNamed(listEnvironments(app.db, repository.id), variable.environment);
  if (variable.environment && !environment) return undefined;
  const place = environment ? holder("environment", environment.id) : holder("repository", repository.id);
  return { place, key: variableKey(variable), name: variable.name };
}

export function storeVariable(importing: ImportContext, variable: Variable): void {
  const place = placeOf(importing, variable);
  if (place) keepVariableInStep(importing.app, importing, place, variable.value);
}

export function withdrawVariable(importing: ImportContext, key: string): void {
  const [environment, name] = JSON.parse(key);
  const place = placeOf(importing, { environment: environment ?? undefined, name });
  if (place) withdrawVariableOf(importing.app, importing, place);
}
