// How a run's jobs depend on each other, and which chain of them decided how long it took.
import type { App } from "../../store/app.ts";
import { type Job, jobsOfAttempt, pathOf } from "../records/jobs.ts";
import { inputOf, type Run } from "../records/runs.ts";
import { loadDefinitions } from "../records/versions.ts";

/** One job of a workflow file, with all its legs. A call is replaced by the jobs that it called. */
export type GraphNode = { id: string; jobs: Job[]; needs: string[] };

export function nodeIdOf({ caller, key }: Pick<Job, "caller" | "key">): string {
  return caller + key;
}

export function graphOf({ db }: App, run: Run): GraphNode[] {
  const { sources } = inputOf(db, run);
  const definitions = loadDefinitions(db, sources);
  const all = jobsOfAttempt(db, run);
  const legsOf = Map.groupBy(all, nodeIdOf);
  const membersOf = Map.groupBy(all, ({ caller }) => caller);
  const calls = new Map(all.map((job) => [pathOf(job), job]));
  const written = ({ source, key }: Job): string[] => definitions[source]?.jobs[key]?.needs ?? [];

  /** What has to end for the job to: itself, or the last jobs of what it called. */
  const endsOf = (job: Job): string[] => {
    const members = membersOf.get(pathOf(job));
    const needed = new Set(members?.flatMap(written));
    return members?.filter(({ key }) => !needed.has(key)).flatMap(endsOf) ?? [nodeIdOf(job)];
  };
  const needsOf = (job: Job): string[] => {
    const own = written(job).flatMap((key) => (legsOf.get(job.caller + key) ?? []).flatMap(endsOf));
    if (own.length > 0) return own;
    const uploader = sources[job.source]?.upload?.by;
    if (uploader) return [nodeIdOf(uploader)];
    const call = calls.get(job.caller);
    return call ? needsOf(call) : [];
  };

  const shown = all.filter((job) => !membersOf.has(pathOf(job)));
  return [...Map.groupBy(shown, nodeIdOf)].map(([id, jobs]) => {
    return { id, jobs, needs: [...new Set(needsOf(jobs[0] as Job))] };
  });
}

/** It waited from `readyAt`, for a runner, a limit or a person, and ran from `startedAt`. */
export type Timing = { job: Job; readyAt: number; startedAt: number; endedAt: number; after?: Job };

/** For the jobs of this attempt that have begun to wait or to run. What has not ended is counted up to now. */
export function timingsOf(nodes: GraphNode[], run: Run, now: number): Timing[] {
  const hasBegun = ({ runAttempt, plan, queuedAt, startedAt, finishedAt }: Job): boolean => {
    if (runAttempt !== run.attempt) return false;
    return finishedAt === null ? plan !== null : (startedAt ?? queuedAt) !== null;
  };
  const endOf = ({ finishedAt }: Job): number => finishedAt ?? now;
  const latest = (jobs: Job[]): Job | undefined => jobs.toSorted((a, b) => endOf(b) - endOf(a))[0];
  const lastOf = new Map(nodes.map(({ id, jobs }) => [id, latest(jobs.filter(hasBegun))]));

  return nodes.flatMap(({ jobs, needs }) => {
    const after = latest(needs.flatMap((id) => lastOf.get(id) ?? []));
    return jobs.filter(hasBegun).map((job) => {
      const startedAt = job.kind === "block" || job.kind === "await" ? endOf(job) : (job.startedAt ?? endOf(job));
      const readyAt = Math.min(Math.max(after ? endOf(after) : run.queuedAt, job.createdAt), startedAt);
      return { job, readyAt, startedAt, endedAt: endOf(job), after };
    });
  });
}

/** Back from the job that ended last, through the need of each that ended last. In the order they ran. */
export function criticalPath(timings: Timing[]): Timing[] {
  const byJob = new Map<Job | undefined, Timing>(timings.map((timing) => [timing.job, timing]));
  const path: Timing[] = [];
  const last = timings.toSorted((a, b) => a.endedAt - b.endedAt).at(-1);
  for (let link = last; link; link = byJob.get(link.after)) path.unshift(link);
  return path;
}
