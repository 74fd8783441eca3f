import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import type { Facts } from "../advance/facts.ts";
import { Graph } from "../advance/graph.ts";
import type { Transition } from "../advance/transitions.ts";
import { writesByDefault } from "../records/default-token.ts";
import { type Job, type Plan, pathOf } from "../records/jobs.ts";
import { announceMachinesOf } from "../records/kept-machines.ts";
import { dropUntakenEvents } from "../records/run-events.ts";
import type { Attempt, Run } from "../records/runs.ts";
import { whySourceIsClosed } from "../records/source-repositories.ts";
import { announceTransition } from "../settle/run-transitions.ts";
import { settle } from "../settle/settle.ts";
import { planOfRerun, type RerunOptions } from "./carry-on.ts";

/** Everything, the jobs that failed or were cancelled, or the jobs given. */
export type RerunScope = "all" | "failed" | Job[];

/** Starts a new attempt at the same input. Jobs that are not run again keep their results. */
export function rerun(app: App, run: Run, scope: RerunScope, actor: string, options: RerunOptions = {}): void {
  if (!isFinished(run.state)) refuse("conflict", `Run ${run.number} is still ${run.state}. Cancel it, or let it end.`);
  app.db.transaction(() => {
    beginAttempt(app, run, actor, scope === "all");
    if (scope === "all") dropUntakenEvents(app.db, run.id);
    settle(app, run.id, (facts) => {
      if (facts.input.fault) refuse("conflict", "This run's workflow file is broken. Push a corrected one.");
      requireOpenSources(app, facts);
      const graph = new Graph(facts);
      const replacement = choose(graph, scope);
      requireSuitable(replacement, options);
      return toTransitions(graph, replacement, (job) => planOfRerun(app, run, job, options));
    });
  });
}

function requireOpenSources({ db }: App, { run, input }: Facts): void {
  const repository = requireRepository(db, run.repositoryId);
  for (const source of input.sources) {
    const reason = whySourceIsClosed(db, repository, source);
    if (reason) refuse("conflict", reason);
  }
}

function beginAttempt(app: App, run: Run, actor: string, isAfresh: boolean): void {
  const { attempt, firstAttempt, attemptActor, state, reason, queuedAt, startedAt, finishedAt } = run;
  const past: Attempt = { attempt, firstAttempt, attemptActor, state, reason, queuedAt, startedAt, finishedAt };
  const next: Attempt = {
    attempt: attempt + 1,
    firstAttempt: isAfresh ? attempt + 1 : firstAttempt,
    attemptActor: actor,
    state: "queued",
    reason: null,
    queuedAt: app.now(),
    startedAt: null,
    finishedAt: null,
  };
  const writes = writesByDefault(app.db, requireRepository(app.db, run.repositoryId), run);
  announceMachinesOf(app, run.id);
  app.db.insert("past_attempts", { runId: run.id, ...past });
  app.db.update("runs", { id: run.id }, { ...next, cancellation: null, writesByDefault: writes });
  announceTransition(app, { ...run, ...next }, null);
}

/** A repeated job keeps its plan. One that starts afresh is evaluated again, because what it needs is run again. */
type Replacement = { repeated: Set<Job>; afresh: Set<Job> };

function choose(graph: Graph, scope: RerunScope): Replacement {
  if (scope === "all") return { repeated: new Set(), afresh: new Set(graph.jobs.all()) };
  const isChosen = (job: Job): boolean => {
    return scope === "failed" ? ["failed", "cancelled"].includes(job.state) : scope.some(({ id }) => id === job.id);
  };
  const repeated = new Set(graph.jobs.all().filter(isChosen));
  if (repeated.size === 0) refuse("conflict", "No job failed or was cancelled. Re-run all of them instead.");

  const unplanned = [...repeated].filter((job) => !hasWholePlan(job));
  const named = scope === "failed" ? [] : [...repeated];
  for (const job of repeated) repeated.add(graph.callOf(job) ?? job);

  const afresh = new Set([
    ...unplanned.flatMap((job) => graph.jobs.legs(job.caller, job.key)),
    ...[...repeated].flatMap((job) => dependantsOf(graph, job)),
    ...named.flatMap((job) => graph.jobs.members(pathOf(job))),
  ]);
  for (const job of afresh) {
    for (const next of [...dependantsOf(graph, job), ...graph.jobs.members(pathOf(job))]) afresh.add(next);
  }
  return { repeated: repeated.difference(afresh), afresh };
}

/** Not so for a job that ended before or while it was evaluated, which is evaluated again with its other legs. */
function hasWholePlan({ kind, plan }: Job): boolean {
  return kind !== "wait" && plan?.[kind] !== undefined;
}

function requireSuitable({ repeated }: Replacement, { fromFailedStep, hold }: RerunOptions): void {
  const withSteps = [...repeated].filter(({ plan }) => plan?.steps);
  if (fromFailedStep && !withSteps.some(({ state }) => state === "failed")) {
    refuse("conflict", "None of those jobs failed at a step, so there is no step to start from. Re-run them whole.");
  }
  if (hold && withSteps.length === 0) refuse("conflict", "None of those jobs runs on a machine, so none can be held.");
}

function toTransitions(
  graph: Graph,
  { repeated, afresh }: Replacement,
  planOf: (job: Job) => Plan | null,
): Transition[] {
  const replaced = [...repeated, ...afresh];
  for (const job of replaced) requireRepeatable(job);

  const paths = new Set(replaced.map(pathOf));
  const sources = graph.facts.input.sources.map(({ upload, ...source }) => {
    if (!upload) return source;
    const isWithdrawn = upload.isWithdrawn || paths.has(pathOf(upload.by));
    return { ...source, upload: { ...upload, isWithdrawn } };
  });
  return [
    { type: "change sources", sources },
    ...[...afresh].map((job): Transition => ({ type: "retire", job })),
    ...[...repeated].map((job): Transition => ({ type: "retry", job, changes: { plan: planOf(job) } })),
  ];
}

/** `retry.manual` forbids running again a job that has run, whichever way the re-run reaches it. */
function requireRepeatable({ name, plan, startedAt }: Job): void {
  const manual = plan?.steps?.retry?.manual ?? true;
  if (manual === true || startedAt === null) return;
  const why = manual || "Its workflow says so, under retry.manual.";
  refuse("conflict", `${quote(name)} may not be run again by hand. ${why}`);
}

/** The jobs that need it, and those that it uploaded. */
function dependantsOf(graph: Graph, job: Job): Job[] {
  return graph.jobs.members(job.caller).filter((other) => {
    const uploader = graph.upload(other)?.by;
    return graph.definition(other).needs.includes(job.key) || (uploader && pathOf(uploader) === pathOf(job));
  });
}
