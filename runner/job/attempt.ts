// One attempt at a job: gives it a place to run, reports how it ended, and then keeps or removes that place.

import { messageOf } from "../../src/common/refusal.ts";
import { awakeTimeout } from "../../src/common/time.ts";
import { count } from "../../src/common/words.ts";
import { ABILITIES } from "../../src/protocol/abilities.ts";
import { Masker } from "../../src/protocol/masking.ts";
import type { Assignment, Report } from "../../src/protocol/messages.ts";
import type { Equipment } from "../equipment.ts";
import { Hooks } from "../hooks/hooks.ts";
import { clearAttemptsFiles, type KeptState } from "../kept/carry-on.ts";
import { discardMachine, type Keeper } from "../kept/keeper.ts";
import { putAway } from "../kept/put-away.ts";
import { NO_MACHINE } from "../machine/machine.ts";
import type { RunnerSettings } from "../settings.ts";
import { ShellAccess, type Suspend } from "../shells/shell-access.ts";
import { whyNoShells } from "../shells/shells.ts";
import { jobFrame } from "../steps/frame.ts";
import { isGranted, type LocalRun } from "./bare-job.ts";
import { makeFolders } from "./folders.ts";
import { GITHUB_HOME } from "./github-home.ts";
import type { Job } from "./job.ts";
import { Journal } from "./journal.ts";
import { Lease, LONGEST_SILENCE } from "./lease.ts";
import type { Removals } from "./removals.ts";
import { runJob } from "./run-job.ts";
import { checkSignature } from "./signature.ts";

export type AttemptControls = {
  /** Stops the job at once. */
  abandon: AbortSignal;
  removals: Removals;
  /** Absent on a runner that keeps no machines. */
  keeper?: Keeper;
  local?: LocalRun;
};

type Attempt = Pick<Job, "settings" | "equipment" | "assignment" | "journal"> & AttemptControls & { lease: Lease };
type AttemptFolders = Pick<Job, "folders" | "cleanUp">;
type Ending = { report: Report; keptState?: KeptState };

/** Resolves to the outcome that was reported. Rejects if the server would not or could not hear it. */
export async function runAttempt(
  settings: RunnerSettings,
  equipment: Equipment,
  assignment: Assignment,
  controls: AttemptControls,
): Promise<string> {
  using lease = new Lease(settings.url, assignment);
  const { credential, contexts, masks } = assignment;
  const masker = new Masker([credential, ...Object.values(contexts.secrets), ...masks]);
  const journal = new Journal(masker, async (chunk) => {
    await lease.tell("logs", chunk).catch((error) => lease.lost.abort(error));
  });
  const attempt = { settings, equipment, assignment, journal, lease, ...controls };
  const { report, keptState } = await runSomewhere(attempt).catch((error): Ending => {
    return { report: { outcome: "failed", reason: messageOf(error), timed_out: false, outputs: [] } };
  });

  try {
    const outcome = await sendReport(attempt, report);
    if (keptState) controls.keeper?.add(keptState);
    return outcome;
  } catch (error) {
    if (keptState) await discardMachine(keptState.frame.job, controls.removals);
    throw error;
  }
}

async function runSomewhere(attempt: Attempt): Promise<Ending> {
  const { settings, equipment, assignment, removals } = attempt;
  await checkSignature(settings, assignment);
  if (!assignment.trusted && !equipment.abilities.includes(ABILITIES.untrusted)) {
    throw new Error("This job runs untrusted code, and this runner does not isolate its jobs.");
  }
  const earlier = await takeKeptMachine(attempt);
  // What is remembered by a job's folders is of one attempt, such as its token for the cache.
  const place = earlier ? { ...earlier.frame.job, folders: { ...earlier.frame.job.folders } } : newFolders(attempt);
  using whenIdle = new DisposableStack();
  let ending: Ending | undefined;
  try {
    ending = await runIn(attempt, describeJob(attempt, place, whenIdle), earlier);
    return ending;
  } finally {
    if (!ending?.keptState) await discardMachine(place, removals);
  }
}

async function takeKeptMachine({
  assignment,
  keeper,
  journal,
  removals,
}: Attempt): Promise<Required<KeptState> | undefined> {
  if (assignment.carries_on_from === undefined) return undefined;
  const keptState = await keeper?.take(assignment.carries_on_from);
  if (!keptState?.checkpoint) {
    if (keptState) await discardMachine(keptState.frame.job, removals);
    throw new Error("The machine that it was to carry on with has gone. Re-run the whole job.");
  }
  journal.masker.addAll(keptState.frame.job.journal.masker);
  clearAttemptsFiles(keptState);
  return { ...keptState, checkpoint: keptState.checkpoint };
}

function newFolders({ settings, equipment, assignment }: Attempt): AttemptFolders {
  const repositoryName = String(assignment.contexts.github.repository).split("/").at(-1) ?? "";
  // The machine's engine knows a job's files by their paths on the machine.
  const hasRealPaths = equipment.isolation === "host" || isGranted({ assignment }, "docker-socket");
  const folders = makeFolders(settings.work, repositoryName, hasRealPaths ? undefined : GITHUB_HOME);
  return { folders, cleanUp: new AsyncDisposableStack() };
}

function describeJob(attempt: Attempt, { folders, cleanUp }: AttemptFolders, whenIdle: DisposableStack): Job {
  const { assignment, settings, equipment, journal, lease, abandon, local } = attempt;
  const abandoned = AbortSignal.any([lease.lost.signal, lease.outOfGrace.signal, abandon]);
  return {
    assignment,
    settings,
    client: lease.client,
    journal,
    folders,
    equipment,
    machine: NO_MACHINE,
    cleanUp,
    whenIdle,
    cancelled: AbortSignal.any([lease.cancel.signal, abandoned]),
    stopped: AbortSignal.any([lease.force.signal, abandoned]),
    abandoned,
    local,
  };
}

async function runIn({ lease, keeper }: Attempt, job: Job, earlier?: Required<KeptState>): Promise<Ending> {
  const frame = jobFrame(job);
  const hooks = new Hooks(job);
  const suspend: Suspend = (reason) => lease.suspend(job.journal.sentence(reason));
  const shellAccess = new ShellAccess(frame, whyNoShells(job, hooks), suspend);
  lease.onShells((ids) => shellAccess.shells.offer(ids));
  const isKeepable = keeper !== undefined && job.assignment.keeps_machine === true && !shellAccess.refusal;
  const { report, checkpoints } = await runJob({ frame, hooks, shellAccess, earlier, isKeepable }).finally(() => {
    return shellAccess.shells.close("The job has ended.");
  });

  const hasFailed = report.outcome === "failed" || lease.hasTimedOut;
  const kept = isKeepable && hasFailed && !job.abandoned.aborted && (await putAway(frame, hooks, checkpoints));
  return kept ? { report: { ...report, kept: kept.description }, keptState: kept.keptState } : { report };
}

async function sendReport({ assignment, journal, lease, abandon }: Attempt, ended: Report): Promise<string> {
  await journal.flush();
  let report = ended;
  if (abandon.aborted) report = { ...report, outcome: "failed", reason: "The runner was stopped." };
  if (lease.hasTimedOut) report = timedOut(report, assignment);
  lease.lost.signal.throwIfAborted();
  // Under its own clock: the heartbeat is refused as soon as the report has been taken.
  const reason = report.reason && journal.sentence(report.reason);
  using retries = awakeTimeout(LONGEST_SILENCE);
  await lease.client.call("report", { ...report, reason }, { signal: retries.signal });
  return report.outcome;
}

function timedOut(report: Report, { timeout_minutes }: Assignment): Report {
  const limit = `The job ran past its limit of ${count(timeout_minutes, "minute")} (timeout-minutes).`;
  return { ...report, outcome: "failed", timed_out: true, reason: [limit, report.reason].filter(Boolean).join(" ") };
}
