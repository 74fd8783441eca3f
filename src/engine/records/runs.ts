import type { Plugin } from "../../actions/plugins/read.ts";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { RunState } from "../../protocol/states.ts";
import type { Bit, Db } from "../../store/database.ts";
import type { WorkflowLock } from "../../workflow/action-lock.ts";
import type { GroupClaim, Job } from "./jobs.ts";

/** The part of a run that each attempt has its own of. */
export type Attempt = {
  attempt: number;
  /** The latest attempt that ran every job afresh. This one has the artifacts and metadata of those since. */
  firstAttempt: number;
  attemptActor: string;
  state: RunState;
  reason: string | null;
  queuedAt: number;
  startedAt: number | null;
  finishedAt: number | null;
};

export type Run = Attempt & {
  id: number;
  repositoryId: number;
  number: number;
  workflowId: number;
  workflowName: string;
  event: string;
  ref: string;
  /** The commit that the run is about, and that its checks are on. */
  sha: string;
  branch: string | null;
  /** The pull request that it is about. */
  pullNumber: number | null;
  title: string;
  actor: string;
  isTrusted: Bit;
  /** A fork's run, which nothing starts until a maintainer has approved it. Approval does not make it trusted. */
  awaitsApproval: Bit;
  /** A graceful cancellation lets jobs such as `if: always()` run. A forced one does not. */
  cancellation: "graceful" | "forced" | null;
  createdAt: number;
};

/** A workflow file that a run uses. */
export type Source = {
  repository: string;
  ref: string;
  sha: string;
  path: string;
  version: string;
  /** For each `uses:` of its jobs, the index of that source or the reason it cannot be called. */
  calls: Record<string, number | string>;
  /** For each plugin that its jobs name, what that was when the run began, or the reason it cannot be used. */
  plugins?: Record<string, Plugin | string>;
  /** Present when its repository's lock file lists it. */
  lock?: WorkflowLock;
  /** Present when the jobs were uploaded during the run. The other fields are then those of the uploader's file. */
  upload?: UploadOrigin;
};

export type UploadOrigin = {
  /** The uploader's own id for it, by which a resend is known. */
  id: string;
  /** The job that uploaded it. */
  by: Pick<Job, "id" | "caller" | "key" | "leg" | "source" | "name">;
  depth: number;
  /** The keys that its jobs could need. */
  existing: string[];
  /** What its jobs inherit from the uploader. */
  priority: number;
  pool?: string;
  secrets?: string[];
  permissions: Record<string, "read" | "write">;
  /** Its uploader is being run again, and will upload afresh. */
  isWithdrawn?: boolean;
};

/** What a run was started with. Every attempt reads the same, apart from the sources that jobs upload. */
export type RunInput = {
  /** The run's own workflow first, then those it calls. */
  sources: Source[];
  payload: JsonObject;
  inputs: JsonObject;
  changed: string[] | null;
  actorId: number;
  /** Where another run started it, the people who started that one, and any before it. */
  earlierStarters?: string[];
  /** An administrator of the instance caused it, and chose the code that it runs. */
  isAdministrators?: true;
  /** The name of the token that the actor used. */
  token?: string;
  /** `github.sha`, where that is not the run's own commit: a pull request's merge commit. */
  checkoutSha?: string;
  headRef?: string;
  baseRef?: string;
  isRefProtected?: boolean;
  group?: GroupClaim;
  /** For a run that a `trigger` job started. */
  triggeredBy?: TriggerOrigin;
  /** Lies over each workflow's `env`. */
  env?: Record<string, string>;
  /** Narrows the run to some of its jobs, and to the legs that have these matrix values. */
  selection?: { jobs?: string[]; matrix: Record<string, string> };
  /** Why the run cannot start at all. */
  fault?: string;
};

/** `run` names the run that did it, as `owner/name#number`. The root is the first run of the chain. */
export type TriggerOrigin = {
  run: string;
  depth: number;
  rootId: number;
  rootEvent: string;
  /**
   * A run of another ref that set `env` in the chain. That can run any code, so this run does not speak for its ref.
   */
  steeredBy?: string;
};

export function runById(db: Db, id: number): Run | undefined {
  return db.get(
    `SELECT runs.* FROM runs JOIN repositories ON repositories.id = repositoryId
     WHERE runs.id = $id AND deletedAt IS NULL`,
    { id },
  );
}

export function findRun(db: Db, repository: Repository, number: number): Run {
  const sql = "SELECT * FROM runs WHERE repositoryId = $id AND number = $number";
  const run = db.get<Run>(sql, { id: repository.id, number });
  return run ?? refuse("not_found", `${repository.fullName} has no run ${number}.`);
}

export function inputOf(db: Db, { id }: Pick<Run, "id">): RunInput {
  return JSON.parse(db.column<string>("SELECT input FROM run_inputs WHERE runId = $id", { id }).join(""));
}

/** The run as it was at the end of one of its attempts. */
export function atAttempt(db: Db, run: Run, attempt: number): Run {
  if (attempt === run.attempt) return run;
  const sql = "SELECT * FROM past_attempts WHERE runId = $id AND attempt = $attempt";
  const past = db.get<Attempt>(sql, { id: run.id, attempt });
  return { ...run, ...(past ?? refuse("not_found", `Run ${run.number} has no attempt ${attempt}.`)) };
}

export type RunFilter = Partial<
  Pick<Run, "sha" | "branch" | "state" | "event" | "actor" | "workflowId" | "pullNumber">
>;

const FILTER_COLUMNS = ["sha", "branch", "state", "event", "actor", "workflowId", "pullNumber"] as const;

/** Newest first, starting below the number `before`. */
export function listRuns(db: Db, repositoryId: number, filter: RunFilter, limit: number, before?: number): Run[] {
  const tests = FILTER_COLUMNS.filter((name) => filter[name] !== undefined).map((name) => `AND ${name} = $${name}`);
  return db.all(
    `SELECT * FROM runs
     WHERE repositoryId = $repositoryId AND number < $before ${tests.join(" ")}
     ORDER BY number DESC LIMIT $limit`,
    { ...filter, repositoryId, limit, before: before ?? Number.MAX_SAFE_INTEGER },
  );
}

export function runPath({ fullName }: Repository, { number }: Pick<Run, "number">): string {
  return `/${fullName}/run/${number}`;
}

/** Everybody who had a hand in setting the run going. */
export function startersOf(run: Run, { earlierStarters = [] }: RunInput): string[] {
  return [...new Set([run.actor, run.attemptActor, ...earlierStarters])];
}
