import type { Sender } from "../../accounts/actor.ts";
import { tokenName } from "../../accounts/tokens.ts";
import type { JsonObject } from "../../common/json.ts";
import { firstLine } from "../../common/words.ts";
import { withdrawStandIns } from "../../forge/checks.ts";
import { isProtected } from "../../forge/protection.ts";
import type { Repository } from "../../forge/repositories.ts";
import { branchOf } from "../../git/refs.ts";
import { githubEnvelope } from "../../github/envelope.ts";
import { githubUser } from "../../github/users.ts";
import { holdersFor } from "../../secrets/holders.ts";
import { variablesOf } from "../../secrets/variables.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import { ExpressionError } from "../../workflow/expressions/syntax.ts";
import { resolveText } from "../../workflow/expressions/template.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import { runScope } from "../advance/contexts.ts";
import { resolveRunGroup } from "../advance/groups.ts";
import { writesByDefault } from "../records/default-token.ts";
import { githubContext } from "../records/github-context.ts";
import { jobById } from "../records/jobs.ts";
import { inputOf, type Run, type RunInput, runById, startersOf } from "../records/runs.ts";
import { storeInput } from "../records/seals.ts";
import { isTried } from "../records/tried.ts";
import { storeVersion } from "../records/versions.ts";
import { checkSourceOf } from "../settle/job-checks.ts";
import { announceTransition } from "../settle/run-transitions.ts";
import { settle } from "../settle/settle.ts";
import { isAdministrators } from "./administrators.ts";
import { describeErrors, type WorkflowFile } from "./files.ts";
import type { Gathered } from "./sources.ts";
import { ensureWorkflow } from "./workflows.ts";

const LONGEST_TITLE = 255;

/** Something that happened, as the runs that it starts will see it. */
export type Trigger = Pick<RunInput, "checkoutSha" | "headRef" | "baseRef" | "triggeredBy" | "env" | "selection"> & {
  repository: Repository;
  event: string;
  /** Identifies the delivery, so that a second delivery starts nothing. Absent when every request is a new one. */
  cause?: string;
  ref: string;
  sha: string;
  pullNumber?: number;
  title: string;
  sender: Sender;
  /** The run that caused it, unless that was with a job's token, which the sender tells. */
  parent?: Run;
  /** GitHub's payload, less `repository`, `organization` and `sender`, which are added here. */
  payload: JsonObject;
  inputs?: JsonObject;
  changed?: string[];
  isUntrusted?: boolean;
  awaitsApproval?: boolean;
};

/** Creates the run and takes it as far as it can go. A file with errors makes a run that has failed with them. */
export function startRun(app: App, trigger: Trigger, file: WorkflowFile, { sources, versions, fault }: Gathered): Run {
  const { db } = app;
  return db.transaction(() => {
    const workflowId = ensureWorkflow(db, file).id;
    const sql = "SELECT * FROM runs WHERE workflowId = $workflowId AND cause = $cause";
    const earlier = db.get<Run>(sql, { workflowId, cause: trigger.cause });
    if (earlier) return earlier;

    for (const version of versions) storeVersion(db, version);
    const { definition } = file.version;
    const run = insertRun(app, trigger, workflowId, definition?.name || file.path);
    const input = buildInput(app, trigger, sources);
    if (definition) evaluateRunKeys(app, trigger.repository, run, input, definition);
    else input.fault = describeErrors(file);
    input.fault ??= fault;
    storeInput(app, run, input);
    if (writesByDefault(db, trigger.repository, run)) db.update("runs", { id: run.id }, { writesByDefault: true });
    withdrawStandIns(db, checkSourceOf(run, input));

    announceTransition(app, run, null);
    settle(app, run.id);
    return runById(db, run.id) as Run;
  });
}

function insertRun(app: App, trigger: Trigger, workflowId: number, workflowName: string): Run {
  const { repository, event, cause, ref, sha, sender, headRef } = trigger;
  const sql = `SELECT max(lastDeletedRun, coalesce((SELECT max(number) FROM runs WHERE repositoryId = $id), 0))
               FROM repositories WHERE id = $id`;
  const [last] = app.db.column<number | null>(sql, { id: repository.id });
  const id = app.db.insert("runs", {
    repositoryId: repository.id,
    number: (last ?? 0) + 1,
    workflowId,
    workflowName,
    cause,
    event,
    ref,
    sha,
    pullNumber: trigger.pullNumber,
    branch: isTried(trigger) ? undefined : (headRef ?? branchOf(ref)),
    title: firstLine(trigger.title).slice(0, LONGEST_TITLE) || workflowName,
    actor: sender.name,
    attemptActor: sender.name,
    isTrusted: !trigger.isUntrusted,
    awaitsApproval: trigger.awaitsApproval ?? false,
    state: "queued",
    createdAt: app.now(),
    queuedAt: app.now(),
  });
  return runById(app.db, id) as Run;
}

function buildInput({ db, url }: App, trigger: Trigger, sources: RunInput["sources"]): RunInput {
  const { repository, sender, inputs = {}, changed = null } = trigger;
  const { checkoutSha, headRef, baseRef, triggeredBy, env, selection } = trigger;
  const payload = {
    ...trigger.payload,
    ...githubEnvelope(url, repository, trigger.event),
    sender: githubUser(url, sender),
  };
  return {
    sources,
    payload,
    inputs,
    changed,
    actorId: sender.id,
    earlierStarters: earlierStartersOf(db, trigger),
    isAdministrators: isAdministrators(db, trigger) || undefined,
    token: tokenName(db, sender.tokenId),
    isRefProtected: isProtected(db, repository.id, trigger.ref),
    checkoutSha,
    headRef,
    baseRef,
    triggeredBy,
    env,
    selection,
  };
}

function earlierStartersOf(db: Db, { parent, sender }: Trigger): string[] | undefined {
  const job = sender.jobId === undefined ? undefined : jobById(db, sender.jobId);
  const earlier = parent ?? (job && runById(db, job.runId));
  return earlier && startersOf(earlier, inputOf(db, earlier));
}

/** What the workflow's expressions would have read, had the trigger started it. */
export function scopeWithoutRun(app: App, trigger: Trigger, { path, version }: WorkflowFile): Scope {
  const { repository, event, ref, sha, sender } = trigger;
  const input = buildInput(app, trigger, []);
  const named = { workflowName: version.definition?.name || path, actor: sender.name, attemptActor: sender.name };
  const run = {
    ...named,
    id: 0,
    number: 0,
    attempt: 1,
    event,
    ref,
    sha,
    isTrusted: trigger.isUntrusted ? 0 : 1,
  } as const;
  const github = githubContext(app, repository, run, input);
  return runScope({ github, input, vars: variablesOf(app.db, holdersFor(repository)) });
}

/** `run-name` and the workflow's `concurrency`, which are evaluated once for all attempts. */
function evaluateRunKeys(app: App, repository: Repository, run: Run, input: RunInput, definition: Workflow): void {
  const github = githubContext(app, repository, run, input);
  const scope = runScope({ github, input, vars: variablesOf(app.db, holdersFor(repository)) });
  try {
    const title = firstLine(resolveText(definition["run-name"], scope)).slice(0, LONGEST_TITLE);
    if (title) app.db.update("runs", { id: run.id }, { title });
    input.group = resolveRunGroup(definition, scope, run);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    input.fault = error.message;
  }
}
