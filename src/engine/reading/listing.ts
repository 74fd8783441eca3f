// A run's jobs as people read them.
import { refuse } from "../../common/refusal.ts";
import { quote, suggest } from "../../common/words.ts";
import { explainWait, surveyFleet } from "../../fleet/waiting.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { currentJobs, type Job, jobsOfAttempt, pathOf } from "../records/jobs.ts";
import { inputOf, type Run } from "../records/runs.ts";
import { loadDefinitions } from "../records/versions.ts";

export type ListedJob = Job & { group?: string; uploadedBy?: string };

/** In the order of the file, with a call's jobs in its place, and with a reason for each job that is queued. */
export function listJobs(app: App, run: Run): ListedJob[] {
  const { sources } = inputOf(app.db, run);
  const definitions = loadDefinitions(app.db, sources);
  const keys = definitions.map((definition) => Object.keys(definition?.jobs ?? {}));
  const position = (job: Job): number => keys[job.source]?.indexOf(job.key) ?? 0;
  const all = jobsOfAttempt(app.db, run).sort(
    (a, b) => a.source - b.source || position(a) - position(b) || a.leg - b.leg,
  );
  const byCaller = Map.groupBy(all, ({ caller }) => caller);

  const inOrder = (caller: string): Job[] => {
    return (byCaller.get(caller) ?? []).flatMap((job) => {
      const called = inOrder(pathOf(job));
      const failedByItself = job.state === "failed" && job.reason !== null;
      return called.length > 0 && !failedByItself ? called : [...called, job];
    });
  };

  const fleet = all.some(({ state }) => state === "queued") ? surveyFleet(app) : undefined;
  return inOrder("").map((job) => {
    const demand = job.state === "queued" ? job.plan?.steps?.demand : undefined;
    return {
      ...job,
      reason: demand && fleet ? explainWait(fleet, job.id, demand) : job.reason,
      group: definitions[job.source]?.jobs[job.key]?.reviewos?.group,
      uploadedBy: sources[job.source]?.upload?.by.name,
    };
  });
}

/** The current jobs that an id, a displayed name or a key in the file stands for. */
export function selectJobs(db: Db, run: Run, selector: string | number): Job[] {
  const jobs = currentJobs(db, run.id);
  const text = String(selector);
  const tests: ((job: Job) => boolean)[] = [
    (job) => String(job.id) === text,
    (job) => job.name === text,
    (job) => job.key === text && job.caller === "",
    (job) => job.key === text,
  ];
  const found = tests.map((test) => jobs.filter(test)).find((matches) => matches.length > 0);
  const names = jobs.map(({ name }) => name).slice(0, 20);
  return found ?? refuse("not_found", `Run ${run.number} has no job ${quote(text)}. ${suggest(text, names)}`);
}
