import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import type { Demand } from "../../fleet/matching.ts";
import type { JobState } from "../../protocol/states.ts";
import type { Bit, Db } from "../../store/database.ts";
import type { Await, Extensions, GateField, JobKind, Retry } from "../../workflow/schema/extensions.ts";

/** A place that a run or job asks for in a concurrency group. */
export type GroupClaim = {
  name: string;
  /** Which of those ahead it cancels. */
  displaces: "nobody" | "waiting" | "unstarted" | "everybody";
  /** How many may wait, where that is limited. */
  longestQueue?: number;
};

/** Everything about a job that is evaluated once its needs have finished. */
export type Plan = {
  matrix: JsonObject | null;
  legs: number;
  failFast: boolean;
  maxParallel: number;
  groups: GroupClaim[];
  /** Its failure fails neither the run nor the jobs that need it. */
  isTolerated?: boolean;
  /** The exit statuses with which its failure is tolerated. */
  softFailStatuses?: number[];
  /** Which of a `parallelism` job's copies it is. */
  copy?: { index: number; count: number };
  // One of these, by its kind. A barrier has none.
  steps?: StepsPlan;
  call?: { source: number; inputs: JsonObject };
  block?: { prompt: string; fields: GateField[] };
  await?: Await;
  trigger?: TriggerPlan;
};

export type StepsPlan = {
  demand: Demand;
  timeoutMinutes: number;
  cancelTimeoutMinutes: number;
  priority: number;
  retry?: Retry;
  lock?: Lock;
  /** Present if an earlier result may stand in for it. With `paths`, its workspace has only those. */
  reuse?: { paths?: string[] };
  environment?: { name: string; isDeployment: boolean };
  /** For this attempt alone: it waits at a failure for a shell, or starts on this earlier attempt's kept machine. */
  isHeld?: boolean;
  carriesOnFrom?: number;
};

/** A `concurrency-group`. */
export type Lock = { name: string; limit: number; method: NonNullable<Extensions["concurrency-method"]> };

export type TriggerPlan = {
  workflow: string;
  repository?: string;
  ref?: string;
  commit?: string;
  inputs: JsonObject;
  env: Record<string, string>;
  metadata: Record<string, string>;
  awaits: boolean;
};

/** What has become of a job's request to be reused. `savedMs` is how long the job that really ran took. */
export type Reuse =
  | { status: "asked" }
  | { status: "runs"; why: string }
  | { status: "reused"; jobId: number; runNumber: number; savedMs: number };

export type Job = {
  id: number;
  runId: number;
  repositoryId: number;
  /** The `pathOf` the call that it belongs to, or "" in the run's own workflow. */
  caller: string;
  key: string;
  leg: number;
  source: number;
  kind: JobKind;
  name: string;
  attempt: number;
  /** The attempt of the run in which this row was made, and the one in which another replaced it. */
  runAttempt: number;
  replacedIn: number | null;
  state: JobState;
  reason: string | null;
  plan: Plan | null;
  outputs: Record<string, string> | null;
  reuse: Reuse | null;
  seal: string | null;
  exitStatus: number | null;
  /** Set when it failed for a reason other than its steps. It was `visited` if a person had a shell in it. */
  failure: "lost" | "timeout" | "visited" | null;
  /** Whether its cancellation has been forced, so that even its `always()` steps stop. */
  isForced: Bit;
  runnersLost: number;
  /** How many automatic retries came before this attempt. */
  retries: number;
  openedBy: string | null;
  startedRunId: number | null;
  heldAt: number | null;
  runnerId: number | null;
  runnerName: string | null;
  pool: string | null;
  queue: string | null;
  leaseExpiresAt: number | null;
  /** When its current state has lasted too long. */
  deadline: number | null;
  createdAt: number;
  queuedAt: number | null;
  startedAt: number | null;
  finishedAt: number | null;
};

type JobRow = Omit<Job, "plan" | "outputs" | "reuse"> & Record<"plan" | "outputs" | "reuse", string | null>;

const SELECT_JOBS = `
  SELECT id, runId, repositoryId, caller, key, leg, source, kind, name, attempt, runAttempt, replacedIn, state, reason,
         plan, outputs, reuse, seal, exitStatus, failure, isForced, runnersLost, retries, openedBy, startedRunId,
         runnerId, leaseExpiresAt, deadline,
         runnerName, pool, queue, heldAt, createdAt, queuedAt, startedAt, finishedAt
  FROM jobs`;

function fromRow(row: JobRow): Job {
  const [plan, outputs, reuse] = [row.plan, row.outputs, row.reuse].map((text) => JSON.parse(text ?? "null"));
  return { ...row, plan, outputs, reuse };
}

/** Names a job within its run, and stays the same from one attempt to the next. */
export function pathOf({ caller, key, leg }: Pick<Job, "caller" | "key" | "leg">): string {
  return `${caller}${key}:${leg}/`;
}

/** Whether the job failed in a way that its workflow allows, by `continue-on-error` or `soft-fail`. */
export function isToleratedFailure({ state, plan, exitStatus, failure }: Job): boolean {
  if (state !== "failed" || !plan || failure === "visited") return false;
  return plan.isTolerated === true || (exitStatus !== null && plan.softFailStatuses?.includes(exitStatus) === true);
}

/** The plan for a later attempt, without what was asked of this one alone. */
export function repeatedPlan({ plan }: Job): Plan | null {
  if (!plan?.steps) return plan;
  const { isHeld: _held, carriesOnFrom: _earlier, ...steps } = plan.steps;
  const { needsShells: _shells, runner: _runner, ...demand } = steps.demand;
  return { ...plan, steps: { ...steps, demand } };
}

export function jobById(db: Db, id: number): Job | undefined {
  const row = db.get<JobRow>(`${SELECT_JOBS} WHERE id = $id`, { id });
  return row && fromRow(row);
}

export function findJob(db: Db, repositoryId: number, id: number): Job {
  const job = jobById(db, id);
  return job?.repositoryId === repositoryId ? job : refuse("not_found", `This repository has no job ${id}.`);
}

export function jobThatStarted(db: Db, runId: number): Job | undefined {
  const row = db.get<JobRow>(`${SELECT_JOBS} WHERE startedRunId = $runId`, { runId });
  return row && fromRow(row);
}

export function currentJobs(db: Db, runId: number): Job[] {
  const sql = `${SELECT_JOBS} WHERE runId = $runId AND replacedIn IS NULL ORDER BY id`;
  return db.all<JobRow>(sql, { runId }).map(fromRow);
}

/** The jobs as they stood at the end of the run's attempt. */
export function jobsOfAttempt(db: Db, { id, attempt }: { id: number; attempt: number }): Job[] {
  const sql = `${SELECT_JOBS}
    WHERE runId = $id AND runAttempt <= $attempt AND (replacedIn IS NULL OR replacedIn > $attempt)`;
  return db.all<JobRow>(sql, { id, attempt }).map(fromRow);
}

/** Every attempt at the same job, oldest first. */
export function attemptsOf(db: Db, { runId, caller, key, leg }: Job): Job[] {
  const sql = `${SELECT_JOBS} WHERE runId = $runId AND caller = $caller AND key = $key AND leg = $leg ORDER BY id`;
  return db.all<JobRow>(sql, { runId, caller, key, leg }).map(fromRow);
}
