// Holds the lease on one attempt while it runs, and reports how it ended.

import { messageOf } from "../../src/common/refusal.ts";
import { afterMinutes, awakeTimeout, MINUTE, SECOND } from "../../src/common/time.ts";
import { count } from "../../src/common/words.ts";
import { ABILITIES } from "../../src/protocol/abilities.ts";
import { Masker } from "../../src/protocol/masking.ts";
import type { Assignment, HeartbeatReply, Report } from "../../src/protocol/messages.ts";
import { Client } from "../client.ts";
import type { Equipment } from "../equipment.ts";
import { NO_MACHINE } from "../machine/machine.ts";
import type { RunnerSettings } from "../settings.ts";
import { isGranted, type LocalRun } from "./bare-job.ts";
import { type Folders, makeFolders } from "./folders.ts";
import { GITHUB_HOME } from "./github-home.ts";
import type { Job } from "./job.ts";
import { Journal } from "./journal.ts";
import type { Removals } from "./removals.ts";
import { runJob } from "./run-job.ts";
import { checkSignature } from "./signature.ts";

// A server that restarts keeps its leases, so it is worth waiting well past one.
const LONGEST_SILENCE = 15 * MINUTE;

// Whoever may cancel a run must not be able to skip the operator's tidying up, and nor may a hook hold the runner.
const MINUTES_FOR_HOOKS_WHEN_FORCED = 0.5;

export type AttemptControls = {
  /** Stops the job at once. */
  abandon: AbortSignal;
  removals: Removals;
  local?: LocalRun;
};

class Attempt {
  readonly client: Client;
  readonly cancel = new AbortController();
  readonly force = new AbortController();
  /** The server has taken the job back or cannot be reached, or the attempt is over. */
  readonly lost = new AbortController();
  readonly outOfGrace = new AbortController();
  readonly #timers: Timer[] = [];
  hasTimedOut = false;

  constructor(
    url: string,
    private readonly assignment: Assignment,
  ) {
    this.client = new Client(url, assignment.credential);
    this.#after(assignment.timeout_minutes, () => {
      this.hasTimedOut = !this.cancel.signal.aborted;
      this.cancel.abort();
    });
    this.cancel.signal.addEventListener("abort", () => {
      this.#after(assignment.cancel_timeout_minutes, () => this.outOfGrace.abort());
    });
    this.force.signal.addEventListener("abort", () => {
      this.#after(MINUTES_FOR_HOOKS_WHEN_FORCED, () => this.outOfGrace.abort());
    });
    this.#keepLease().catch((error) => this.lost.abort(error));
  }

  async tell<Reply>(route: string, message: object, timeout?: number): Promise<Reply> {
    using retries = awakeTimeout(LONGEST_SILENCE);
    const signal = AbortSignal.any([this.lost.signal, retries.signal]);
    return await this.client.call<Reply>(route, message, { signal, timeout });
  }

  [Symbol.dispose](): void {
    this.lost.abort();
    for (const timer of this.#timers) clearTimeout(timer);
  }

  async #keepLease(): Promise<void> {
    const timeout = (this.assignment.lease_seconds * SECOND * 2) / 3;
    for (let known = { cancelling: false, forced: false }; ; ) {
      const { cancel, force = false } = await this.tell<HeartbeatReply>("heartbeat", known, timeout);
      known = { cancelling: cancel, forced: force };
      if (cancel) this.cancel.abort();
      if (force) this.force.abort();
    }
  }

  #after(minutes: number, action: () => void): void {
    this.#timers.push(afterMinutes(minutes, action));
  }
}

/** Resolves to the outcome that was reported. Rejects if the server would not or could not hear it. */
export async function runAttempt(
  settings: RunnerSettings,
  equipment: Equipment,
  assignment: Assignment,
  { abandon, removals, local }: AttemptControls,
): Promise<string> {
  using attempt = new Attempt(settings.url, assignment);
  const { credential, contexts, masks } = assignment;
  const masker = new Masker([credential, ...Object.values(contexts.secrets), ...masks]);
  const journal = new Journal(masker, async (chunk) => {
    await attempt.tell("logs", chunk).catch((error) => attempt.lost.abort(error));
  });
  const abandoned = AbortSignal.any([attempt.lost.signal, attempt.outOfGrace.signal, abandon]);
  const cancelled = AbortSignal.any([attempt.cancel.signal, abandoned]);

  let folders: Folders | undefined;
  let report: Report;
  try {
    await checkSignature(settings, assignment);
    if (!assignment.trusted && !equipment.abilities.includes(ABILITIES.untrusted)) {
      throw new Error("This job runs untrusted code, and this runner does not isolate its jobs.");
    }
    const repositoryName = String(contexts.github.repository).split("/").at(-1) ?? "";
    // The machine's engine knows a job's files by their paths on the machine.
    const hasRealPaths = equipment.isolation === "host" || isGranted({ assignment }, "docker-socket");
    folders = makeFolders(settings.work, repositoryName, hasRealPaths ? undefined : GITHUB_HOME);
    await using cleanUp = new AsyncDisposableStack();
    const { client } = attempt;
    const job: Job = {
      assignment,
      settings,
      client,
      journal,
      folders,
      equipment,
      machine: NO_MACHINE,
      cleanUp,
      cancelled,
      stopped: AbortSignal.any([attempt.force.signal, abandoned]),
      abandoned,
      local,
    };
    report = await runJob(job);
  } catch (error) {
    report = { outcome: "failed", reason: messageOf(error), timed_out: false, outputs: [] };
  }

  if (folders) removals.start(folders);
  await journal.flush();
  if (abandon.aborted) report = { ...report, outcome: "failed", reason: "The runner was stopped." };
  if (attempt.hasTimedOut) report = timedOut(report, assignment);
  attempt.lost.signal.throwIfAborted();
  // Under its own clock: the heartbeat is refused as soon as the report has been taken.
  const reason = report.reason && journal.sentence(report.reason);
  using retries = awakeTimeout(LONGEST_SILENCE);
  await attempt.client.call("report", { ...report, reason }, { signal: retries.signal });
  return report.outcome;
}

function timedOut(report: Report, { timeout_minutes }: Assignment): Report {
  const limit = `The job ran past its limit of ${count(timeout_minutes, "minute")} (timeout-minutes).`;
  return { ...report, outcome: "failed", timed_out: true, reason: [limit, report.reason].filter(Boolean).join(" ") };
}
