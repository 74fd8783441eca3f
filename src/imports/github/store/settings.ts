// Branch rules, environments and variables. One that exists here is kept, whatever GitHub says of it.

import { Refusal } from "../../../common/refusal.ts";
import { allOf, quote } from "../../../common/words.ts";
import { ownerDefaultToken } from "../../../engine/records/default-token.ts";
import { environmentNamed, listEnvironments, saveEnvironment } from "../../../engine/records/environments.ts";
import { changeRunSettings, runSettingsOf } from "../../../engine/records/run-settings.ts";
import { can, writersAmong } from "../../../forge/access.ts";
import { type BypassList, NO_BYPASS } from "../../../forge/bypass.ts";
import { listRules, setRule } from "../../../forge/protection.ts";
import { listTagRules, setTagRule } from "../../../forge/tag-rules.ts";
import { holder } from "../../../secrets/holders.ts";
import { listVariables, setVariable } from "../../../secrets/variables.ts";
import type { BranchRule, Environment, MergeSettings, TagRule, Variable } from "../records.ts";
import type { ImportContext } from "./import-context.ts";

const USUAL_QUEUE_TIMEOUT_MINUTES = 60;

export function storeBranchRule(importing: ImportContext, rule: BranchRule): void {
  const { app, repository } = importing;
  const { pattern, required_checks: requiredChecks, queue_timeout_minutes: timeout } = rule;
  if (importing.has("branch rule", pattern)) return;
  if (listRules(app.db, repository.id).some((ours) => ours.pattern === pattern)) {
    importing.note(`The rule for ${pattern} exists here, and is kept.`);
    return;
  }
  setRule(app, repository.id, {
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
  });
  importing.record("branch rule", pattern);
}

export function storeTagRule(importing: ImportContext, { pattern, restrict_creation }: TagRule): void {
  const { app, repository } = importing;
  if (importing.has("tag rule", pattern)) return;
  if (listTagRules(app.db, repository.id).some((ours) => ours.pattern === pattern)) {
    importing.note(`The rule for the tags ${pattern} exists here, and is kept.`);
    return;
  }
  setTagRule(app.db, repository.id, { pattern, restrictsCreation: restrict_creation, bypass: NO_BYPASS });
  importing.record("tag rule", pattern);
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
  if (importing.has("merge setting", "all")) return;
  const columns = { mergeMethods: settings.methods.join(","), deletesMergedBranches: settings.delete_branch_on_merge };
  importing.app.db.update("repositories", { id: importing.repository.id }, columns);
  importing.record("merge setting", "all");
}

export function storeDefaultToken(importing: ImportContext, choice: "write"): void {
  const { app, repository } = importing;
  if (importing.has("token setting", "default")) return;
  if (
    [ownerDefaultToken(app.db, repository.ownerId), runSettingsOf(app.db, repository.id).default_token].includes("read")
  ) {
    importing.note(
      'The default token writes on GitHub, and is kept read-only here. Give "permissions" to jobs that write.',
    );
    return;
  }
  changeRunSettings(app.db, repository.id, { default_token: choice });
  importing.record("token setting", "default");
  importing.note(
    "The default token writes, as it does on GitHub. To change that: reviewos workflow default-token read",
  );
}

export function storeEnvironment(importing: ImportContext, environment: Environment): void {
  const { db } = importing.app;
  const { repository } = importing;
  const { name, branches, wait_minutes: waitMinutes } = environment;
  if (importing.has("environment", name)) return;
  if (environmentNamed(listEnvironments(db, repository.id), name)) {
    importing.note(`The environment ${quote(name)} exists here, and keeps its rules.`);
    return;
  }
  saveEnvironment(importing.app, repository.id, {
    name,
    branches,
    waitMinutes,
    reviewers: reviewersOf(importing, environment),
  });
  importing.record("environment", name);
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

export function storeVariable(importing: ImportContext, { name, value, environment }: Variable): void {
  const { app, repository } = importing;
  const key = JSON.stringify([environment, name]);
  const ours = environmentNamed(listEnvironments(app.db, repository.id), environment);
  if (importing.has("variable", key) || (environment && !ours)) return;
  const place = ours ? holder("environment", ours.id) : holder("repository", repository.id);
  if (listVariables(app.db, [place]).some((variable) => variable.name === name.toUpperCase())) {
    importing.note(`The variable ${name} exists here, and keeps its value.`);
    return;
  }
  try {
    setVariable(app, place, name, value);
    importing.record("variable", key);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    importing.note(`The variable ${name} is left out. ${error.message}`);
  }
}
