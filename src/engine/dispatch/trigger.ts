// `trigger` jobs: one run starting another.
import { Refusal, refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { callableRepository } from "../../forge/callable.ts";
import { gitDirectory, type Repository, requireRepository } from "../../forge/repositories.ts";
import { isAncestor, resolveCommit, shortName } from "../../git/refs.ts";
import { isFinished } from "../../protocol/states.ts";
import { AT_START, setMetadata } from "../../results/metadata.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { move, type Transition } from "../advance/transitions.ts";
import { cancelRun } from "../control/cancellation.ts";
import { type Job, jobById, jobThatStarted, type TriggerPlan } from "../records/jobs.ts";
import { inputOf, type Run, type RunInput, runById, runPath } from "../records/runs.ts";
import { isTried } from "../records/tried.ts";
import { settle } from "../settle/settle.ts";
import type { Origin } from "./files.ts";
import { checkDispatch, originAt } from "./manual.ts";
import { gatherSources } from "./sources.ts";
import { startRun, type Trigger } from "./start-run.ts";

// Every trigger makes a new run, so nothing else would notice two workflows starting each other.
const DEEPEST_CHAIN = 5;

type Parent = { repository: Repository; run: Run; input: RunInput };

export async function fireTrigger(app: App, { jobId }: Event<"trigger.due">): Promise<void> {
  const job = jobById(app.db, jobId);
  const run = job && runById(app.db, job.runId);
  if (!run || !job.plan?.trigger || job.state !== "running" || job.startedRunId !== null) return;
  const parent = { run, repository: requireRepository(app.db, run.repositoryId), input: inputOf(app.db, run) };
  try {
    await startChild(app, parent, job, job.plan.trigger);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    whileRunning(app, job, (current) => move(current, "failed", error.message));
  }
}

async function startChild(app: App, parent: Parent, job: Job, plan: TriggerPlan): Promise<void> {
  const { run, input } = parent;
  const { depth = 0, rootId = run.id, rootEvent = run.event } = input.triggeredBy ?? {};
  if (depth >= DEEPEST_CHAIN) {
    refuse("invalid", `Runs may trigger each other ${DEEPEST_CHAIN} deep at most. Is there a loop?`);
  }

  const { origin, subject } = await locateChild(app, parent, plan);
  const sender = { id: input.actorId, name: run.actor, isJob: false };
  const { workflow, inputs } = plan;
  const { trigger, file } = await checkDispatch(app, origin, { workflow, inputs, sender });
  const gathered = await gatherSources(app, file);
  const name = `${parent.repository.fullName}#${run.number}`;
  const isElsewhere = origin.repository.id !== run.repositoryId || (subject?.ref ?? origin.ref) !== run.ref;
  const steerer = isElsewhere ? name : input.triggeredBy?.steeredBy;
  const steeredBy = Object.keys(plan.env).length > 0 ? steerer : undefined;
  const inherited = {
    parent: run,
    triggeredBy: { run: name, depth: depth + 1, rootId, rootEvent, steeredBy },
    // Another owner's secrets are not to be had by choosing a run's inputs and environment.
    isUntrusted: !run.isTrusted || origin.repository.ownerId !== parent.repository.ownerId,
    env: plan.env,
  };

  app.db.transaction(() => {
    if (jobById(app.db, job.id)?.state !== "running") return;
    const child = startRun(app, { ...trigger, ...subject, ...inherited }, file, gathered);
    const start = { runId: child.id, attempt: AT_START };
    for (const [key, value] of Object.entries(plan.metadata)) setMetadata(app.db, start, key, value);
    const outputs = { "run-number": String(child.number), "run-url": app.url + runPath(origin.repository, child) };
    const reason = `${plan.awaits ? "Waiting for" : "Started"} ${describe(origin.repository, child)}.`;
    const changes = { startedRunId: child.id, outputs };
    whileRunning(app, job, (current) => move(current, plan.awaits ? "running" : "succeeded", reason, changes));
  });
}

/** Where the workflow is read from, and if that differs, what the run is about. */
async function locateChild(
  app: App,
  parent: Parent,
  plan: TriggerPlan,
): Promise<{ origin: Origin; subject?: Partial<Trigger> }> {
  const { run, input } = parent;
  const [owner = parent.repository.owner, name = parent.repository.name] = plan.repository?.split("/") ?? [];
  const repository = callableRepository(app, parent.repository, owner, name);
  if (typeof repository === "string") refuse("forbidden", repository);
  const isOwn = repository.id === parent.repository.id;
  if (!isOwn && !run.isTrusted) refuse("forbidden", "An untrusted run cannot start a run in another repository.");

  const [source] = input.sources;
  if (isOwn && source && !plan.ref && !plan.commit) {
    const { checkoutSha, headRef, baseRef } = input;
    return {
      origin: { repository, ref: source.ref, sha: source.sha },
      subject: { ref: run.ref, sha: run.sha, pullNumber: run.pullNumber ?? undefined, checkoutSha, headRef, baseRef },
    };
  }

  if (isTried(run)) {
    refuse("forbidden", "A tried run can trigger only the workflows that are tried with it, and not another ref's.");
  }
  const tip = await originAt(app, repository, plan.ref ?? (isOwn ? run.ref : undefined));
  if (!plan.commit) return { origin: tip };
  // Otherwise any commit that the repository holds, a fork's included, could be run under a trusted branch's name.
  const directory = gitDirectory(app, repository);
  const sha = await resolveCommit(directory, plan.commit);
  if (!sha || !(await isAncestor(directory, sha, tip.sha))) {
    const fix = 'Name its branch with "ref".';
    refuse("not_found", `The commit ${quote(plan.commit)} is not on ${shortName(tip.ref)}. ${fix}`);
  }
  return { origin: { ...tip, sha } };
}

/** Ends an awaited trigger as the run that it started has ended. */
export function returnVerdict(app: App, { runId, to: state }: Event<"run.transitioned">): void {
  const job = isFinished(state) && jobThatStarted(app.db, runId);
  const child = job && runById(app.db, runId);
  if (!child) return;
  const awaited = describe(requireRepository(app.db, child.repositoryId), child);
  const reason = `It waited for ${awaited}, which ended as ${state}.`;
  const isGood = state === "succeeded" || state === "skipped";
  whileRunning(app, job, (current) => move(current, isGood ? "succeeded" : "failed", reason));
}

export function cancelTriggeredRun(app: App, { runId, reason, isForced }: Event<"trigger.cancelled">): void {
  const run = runById(app.db, runId);
  if (run && !isFinished(run.state)) {
    cancelRun(app, run, `The job that triggered it was cancelled. ${reason}`, isForced);
  }
}

/** Before a repository is deleted or transferred: jobs elsewhere stop waiting for its runs, and the runs that its jobs await stop. */
export function endTriggersAcross(app: App, { id }: Repository, reason: string): void {
  const links = app.db.all<Pick<Job, "id" | "runId" | "repositoryId"> & { childId: number; childRepositoryId: number }>(
    `SELECT jobs.id, runId, jobs.repositoryId, runs.id AS childId, runs.repositoryId AS childRepositoryId
     FROM jobs INDEXED BY jobs_by_started_run JOIN runs ON runs.id = startedRunId
     WHERE startedRunId IS NOT NULL AND jobs.state = 'running' AND (jobs.repositoryId = $id) <> (runs.repositoryId = $id)`,
    { id },
  );
  for (const link of links) {
    if (link.repositoryId === id)
      app.outbox.emit(link.childRepositoryId, "trigger.cancelled", { runId: link.childId, reason });
    else whileRunning(app, link, (job) => move(job, "failed", `The run that it waited for is gone: ${reason}`));
  }
}

function describe({ fullName }: Repository, { number, workflowName }: Run): string {
  return `run ${number} of ${workflowName} in ${fullName}`;
}

function whileRunning(app: App, { id, runId }: Pick<Job, "id" | "runId">, change: (job: Job) => Transition): void {
  settle(app, runId, ({ jobs }) => {
    const job = jobs.withId(id);
    return job?.state === "running" ? [change(job)] : [];
  });
}
