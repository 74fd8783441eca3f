import { refuse } from "../common/refusal.ts";
import { isFinished } from "../protocol/states.ts";
import { type App, announce } from "../store/app.ts";
import { Graph } from "./advance/graph.ts";
import type { Transition } from "./advance/transitions.ts";
import { type Job, pathOf } from "./jobs.ts";
import type { Attempt, Run } from "./runs.ts";
import { settle } from "./settle.ts";

/** Everything, the jobs that failed or were cancelled, or the jobs given. */
export type RerunScope = "all" | "failed" | Job[];

/** Starts a new attempt at the same input. Jobs that are not run again keep their results. */
export function rerun(app: App, run: Run, scope: RerunScope, actor: string): void {
  if (!isFinished(run.state)) refuse("conflict", `Run ${run.number} is still ${run.state}. Cancel it, or let it end.`);
  app.db.transaction(() => {
    const { attempt, attemptActor, state, reason, queuedAt, startedAt, finishedAt } = run;
    const past: Attempt = { attempt, attemptActor, state, reason, queuedAt, startedAt, finishedAt };
    const fresh = { state: "queued", reason: null, startedAt: null, finishedAt: null, cancellation: null } as const;
    app.db.insert("past_attempts", { runId: run.id, ...past });
    app.db.update("runs", { id: run.id }, { ...fresh, attempt: attempt + 1, attemptActor: actor, queuedAt: app.now() });
    app.outbox.emit(run.repositoryId, "run.transitioned", {
      runId: run.id,
      attempt: attempt + 1,
      from: null,
      to: "queued",
    });
    announce(app, `repository:${run.repositoryId}`);

    settle(app, run.id, (facts) => {
      if (facts.input.fault) refuse("conflict", "This run's workflow file is broken. Push a corrected one.");
      return replaceJobs(new Graph(facts), scope);
    });
  });
}

function replaceJobs(graph: Graph, scope: RerunScope): Transition[] {
  const { jobs } = graph.facts;
  if (scope === "all") return jobs.map((job) => ({ type: "retire", job }));

  const isChosen = (job: Job): boolean => {
    return scope === "failed" ? ["failed", "cancelled"].includes(job.state) : scope.some(({ id }) => id === job.id);
  };
  const repeated = new Set(jobs.filter(isChosen));
  if (repeated.size === 0) refuse("conflict", "No job failed or was cancelled. Re-run all of them instead.");

  // A job with no plan, or one that could not be completed, is evaluated again along with its other legs.
  const unplanned = [...repeated].filter(({ plan }) => !plan?.steps && !plan?.call);
  const named = scope === "failed" ? [] : [...repeated];
  for (const job of repeated) repeated.add(graph.callOf(job) ?? job);

  const afresh = new Set([
    ...unplanned.flatMap((job) => graph.legs(job.caller, job.key)),
    ...[...repeated].flatMap((job) => dependantsOf(graph, job)),
    ...named.flatMap((job) => graph.members(pathOf(job))),
  ]);
  for (const job of afresh)
    for (const next of [...dependantsOf(graph, job), ...graph.members(pathOf(job))]) afresh.add(next);

  return [
    ...[...afresh].map((job): Transition => ({ type: "retire", job })),
    ...[...repeated.difference(afresh)].map(
      (job): Transition => ({ type: "retry", job, reason: null, runnersLost: 0 }),
    ),
  ];
}

function dependantsOf(graph: Graph, { caller, key }: Job): Job[] {
  return graph.members(caller).filter((job) => graph.definition(job).needs.includes(key));
}
