// Answers the jobs that wait to hear whether they can be reused.
import { logFault } from "../../common/log.ts";
import { messageOf, Refusal, refuse } from "../../common/refusal.ts";
import { duration, endsWithin, SECOND } from "../../common/time.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import type { StepsJob } from "../../workflow/schema/jobs.ts";
import { Graph } from "../advance/graph.ts";
import { awaitsReuse, letRun } from "../advance/reuse.ts";
import { move, type Transition } from "../advance/transitions.ts";
import { cacheAccessOf } from "../attempts/cache-access.ts";
import { grantedPermissions } from "../claims/permissions.ts";
import type { Job } from "../records/jobs.ts";
import { runById } from "../records/runs.ts";
import { loadFacts } from "../settle/load-facts.ts";
import { settle } from "../settle/settle.ts";
import { bringResults } from "./bring-results.ts";
import { type Entry, jobOfEntry, openEntry, type ReuseKey, recentEntries } from "./entries.ts";
import { keyMaker } from "./key.ts";
import { type Survey, Surveyor } from "./survey.ts";
import { differingTraces } from "./traces.ts";

// An action may have to be fetched first, and the repository's other events are not to wait for that.
const LONGEST_HOLD_UP = 2 * SECOND;
const MOST_DIFFERENCES_NAMED = 6;

export async function lookIntoReuse(app: App, { runId }: Event<"reuse.asked">): Promise<void> {
  const work = surveyRun(app, runId).catch((error) => logFault(`looking for reuse in run ${runId}`, error));
  await endsWithin(LONGEST_HOLD_UP, work);
}

async function surveyRun(app: App, runId: number): Promise<void> {
  const run = runById(app.db, runId);
  if (!run || run.finishedAt !== null) return;
  const graph = new Graph(loadFacts(app, run));
  const surveyor = new Surveyor(app, graph);
  const surveys = new Map<number, Survey | string>();
  for (const job of graph.jobs.inState("blocked").filter(awaitsReuse)) {
    surveys.set(job.id, whyNeverReused(app, graph, job) ?? (await surveyor.survey(job).catch(whyUnknown)));
  }
  if (surveys.size > 0 && runById(app.db, runId)) answerReuse(app, runId, surveys);
}

function whyUnknown(error: unknown): string {
  return `Its inputs cannot be told beforehand. ${messageOf(error)}`;
}

/** Such a job is neither reused nor recorded. */
export function whyNeverReused({ db, settings }: App, graph: Graph, job: Job): string | undefined {
  if (settings.reuse_days === 0) return "This server reuses no jobs.";
  const granted = grantedPermissions(graph, job);
  if (granted["id-token"] === "write") return "A job with an identity always runs.";
  if (Object.values(granted).includes("write")) return "A job whose token can write always runs.";
  if (!cacheAccessOf(db, job).writes) return "A trusted run that a pull request may have steered always runs its jobs.";
  const { outputs } = graph.definition(job) as StepsJob;
  const namesArtifact = /outputs\.artifact-(id|url)\b/.test(JSON.stringify(outputs ?? {}));
  return namesArtifact
    ? "One of its outputs is an artifact's id or address, which another run would not have."
    : undefined;
}

/** By job: what was found out about it, or why it has to run. The key is made here, of the facts as they are now. */
export function answerReuse(app: App, runId: number, surveys: Map<number, Survey | string>): void {
  settle(app, runId, (facts, now) => {
    const graph = new Graph(facts);
    const keyOf = keyMaker(app, graph);
    return [...surveys].flatMap(([id, survey]) => {
      const job = facts.jobs.withId(id);
      if (!job || !awaitsReuse(job)) return [];
      if (typeof survey === "string") return letRun(job, survey);
      if (survey.fault) return move(job, "failed", survey.fault);
      let key: ReuseKey;
      try {
        key = keyOf(job, survey);
      } catch (error) {
        return letRun(job, whyUnknown(error));
      }
      const answer = whyAlwaysRun(graph) ?? reuseEarlier(app, job, key, now);
      if (typeof answer !== "string") return answer;
      openEntry(app, job, key);
      return letRun(job, answer);
    });
  });
}

/** These are how somebody checks that nothing outside the key has changed, so what they find is recorded. */
function whyAlwaysRun({ facts: { run, input } }: Graph): string | undefined {
  if (run.attempt > 1) return "A re-run always runs its jobs.";
  return (input.triggeredBy?.rootEvent ?? run.event) === "schedule"
    ? "A scheduled run always runs its jobs."
    : undefined;
}

/** The job's success, or why it has to run. */
function reuseEarlier(app: App, job: Job, key: ReuseKey, now: number): Transition | string {
  const reasons: string[] = [];
  for (const entry of recentEntries(app, job.repositoryId, "key", key.key)) {
    if (!entry.hasPassed) return reasons[0] ?? `It failed with the same inputs in run ${entry.runNumber}.`;
    try {
      return reuse(app, entry, job, now);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      reasons.push(`It passed in run ${entry.runNumber}, but that cannot be reused. ${error.message}`);
    }
  }
  return reasons[0] ?? explainMiss(app, job, key);
}

function reuse(app: App, entry: Entry, job: Job, now: number): Transition {
  const earlier = jobOfEntry(app, entry) ?? refuse("conflict", "Its record was altered.");
  if (entry.obstacle) refuse("conflict", `There, ${entry.obstacle}.`);
  const differing = differingTraces(app, earlier, job);
  if (differing.length > 0) refuse("conflict", `${describeDifferences(differing)}.`);
  bringResults(app, entry, earlier, job);

  const { runNumber } = entry;
  const savedMs = Math.max((earlier.finishedAt ?? 0) - (earlier.startedAt ?? 0), 0);
  const reason = `Reused from run ${runNumber}, where it passed with the same inputs in ${duration(savedMs)}.`;
  const changes = { outputs: earlier.outputs ?? {}, queuedAt: now, startedAt: now };
  return move(job, "succeeded", reason, {
    ...changes,
    reuse: { status: "reused", jobId: earlier.id, runNumber, savedMs },
  });
}

/** Against whichever of its recent passes comes closest. */
function explainMiss(app: App, job: Job, { slot, inputs }: ReuseKey): string {
  const passes = recentEntries(app, job.repositoryId, "slot", slot).filter(({ hasPassed }) => hasPassed);
  const compared = passes.map(({ runNumber, inputs: earlier }) => {
    const names = Object.keys({ ...inputs, ...earlier }).filter((name) => inputs[name] !== earlier[name]);
    return { runNumber, names };
  });
  const [closest] = compared.sort((a, b) => a.names.length - b.names.length);
  if (!closest) return "It has no recent pass to reuse.";
  return `It passed with other inputs, in run ${closest.runNumber}. ${describeDifferences(closest.names)}.`;
}

function describeDifferences(names: string[]): string {
  const more = names.length - MOST_DIFFERENCES_NAMED;
  return `What differs: ${names.slice(0, MOST_DIFFERENCES_NAMED).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}
