import { everyNameOf } from "../../accounts/names.ts";
import type { Plugin } from "../../actions/plugins/read.ts";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { RunState } from "../../protocol/states.ts";
import type { Bit, Db } from "../../store/database.ts";
import { type ListQuery, loadMany, type Page, type PageRequest, selectPage } from "../../store/query.ts";
import type { WorkflowLock } from "../../workflow/action-lock.ts";
import type { GroupClaim, Job } from "./jobs.ts";
import { IS_NOT_TRIED } from "./tried.ts";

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
  /** In this attempt, a job with no `permissions` gets a token that writes. */
  writesByDefault: Bit;
  /** A graceful cancellation lets jobs such as `if: always()` run. A forced one does not. */
  cancellation: "graceful" | "forced" | null;
  createdAt: number;
};

/** A workflow file that a run uses. */
export type Source = {
  /** Its address when the run began. */
  repository: string;
  /** Absent from runs of the first format. */
  repositoryId?: number;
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

const SELECT_LIVE_RUNS =
  "SELECT runs.* FROM runs JOIN repositories ON repositories.id = repositoryId AND deletedAt IS NULL";

export function runById(db: Db, id: number): Run | undefined {
  return db.get(`${SELECT_LIVE_RUNS} WHERE runs.id = $id`, { id });
}

export function runsById(db: Db, ids: number[]): Map<number, Run> {
  return loadMany(db, SELECT_LIVE_RUNS, "runs.id", ids);
}

export function findRunById(db: Db, repository: Repository, id: number): Run {
  const run = runById(db, id);
  if (run?.repositoryId !== repository.id) refuse("not_found", `${repository.fullName} has no run with the id ${id}.`);
  return run;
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
> & {
  repositoryId: number;
  states?: RunState[];
  tried?: boolean;
  id?: number;
  createdFrom?: number;
  createdBefore?: number;
};

const RUNS: ListQuery<RunFilter> = {
  select: "SELECT * FROM runs",
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    id: "id = $id",
    createdFrom: "createdAt >= $createdFrom",
    createdBefore: "createdAt < $createdBefore",
    sha: "sha = $sha",
    branch: "branch = $branch",
    state: "state = $state",
    states: "state IN (SELECT value FROM json_each($states))",
    event: "event = $event",
    tried: `(${IS_NOT_TRIED}) <> $tried`,
    actor: `actor IN (${everyNameOf("$actor")})`,
    workflowId: "workflowId = $workflowId",
    pullNumber: "pullNumber = $pullNumber",
  },
  key: "runs.number",
};

export function pageOfRuns(db: Db, filter: RunFilter, request: PageRequest): Page<Run> {
  return selectPage(db, RUNS, filter, request);
}

/** Newest first. */
export function listRuns(db: Db, repositoryId: number, filter: Partial<RunFilter>, limit: number): Run[] {
  return pageOfRuns(db, { ...filter, repositoryId }, { limit }).rows;
}

/** By repository, and newest first. */
export function latestRuns(db: Db, repositoryIds: number[], limit: number): Map<number, Run[]> {
  const runs = db.all<Run>(
    `SELECT runs.* FROM json_each($repositoryIds) listed
     JOIN runs ON runs.id IN (SELECT id FROM runs 
       WHERE repositoryId = listed.value AND ${IS_NOT_TRIED} ORDER BY number DESC LIMIT $limit)
     ORDER BY runs.number DESC`,
    { repositoryIds: JSON.stringify(repositoryIds), limit },
  );
  return Map.groupBy(runs, ({ repositoryId }) => repositoryId);
}

export function runPath({ fullName }: Repository, { number }: Pick<Run, "number">): string {
  return `/${fullName}/run/${number}`;
}

/** Everybody who had a hand in setting the run going. */
export function startersOf(run: Run, { earlierStarters = [] }: RunInput): string[] {
  return [...new Set([run.actor, run.attemptActor, ...earlierStarters])];
}
