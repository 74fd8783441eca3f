import { mkdir } from "node:fs/promises";
import { messageOf } from "../src/common/refusal.ts";
import { MINUTE, SECOND } from "../src/common/time.ts";
import type { Assignment, ClaimReply, Registration, RunnerProfile } from "../src/protocol/messages.ts";
import { Client } from "./client.ts";
import { type AttemptControls, runAttempt } from "./job/attempt.ts";
import type { RunnerSettings } from "./settings.ts";

const CLAIM_WAIT_SECONDS = 25;

export type RunnerControls = AttemptControls & {
  /** Take no more jobs, and return when the ones in hand have ended. */
  drain: AbortSignal;
  say: (line: string) => void;
};

/** Claims and runs jobs until it is told to stop, or reaches its job limit or idle timeout. */
export async function runRunner(settings: RunnerSettings, token: string, controls: RunnerControls): Promise<void> {
  const { url, labels, tags, capacity, isolation } = settings;
  const { drain, say } = controls;
  const client = new Client(url, token);
  const running = new Set<Promise<void>>();
  const onRetry = occasionally((reason) => say(`Cannot reach ${url}, and will keep trying: ${reason}`));
  let lastBusyAt = Date.now();

  const start = (assignment: Assignment): void => {
    const title = `${assignment.contexts.github.repository} run ${assignment.contexts.github.run_number}: ${assignment.name}`;
    say(`${title} started`);
    const attempt = runAttempt(settings, assignment, controls)
      .then((outcome) => say(`${title} ${outcome}`))
      .catch((error) => say(`${title} was given up: ${messageOf(error)}`))
      .finally(() => {
        lastBusyAt = Date.now();
        running.delete(attempt);
      });
    running.add(attempt);
  };

  try {
    await Promise.all([settings.work, settings.tool_cache].map((folder) => mkdir(folder, { recursive: true })));
    const profile: RunnerProfile = { labels, tags, capacity, isolation };
    const { name } = await client.call<Registration>("register", profile, { signal: drain, onRetry });
    say(`Runner ${name} is connected to ${url}, with the labels ${labels.join(", ")}.`);

    for (let taken = 0; taken < (settings.jobs ?? Number.POSITIVE_INFINITY); ) {
      if (running.size >= capacity) await Promise.race(running);
      const idleFor = running.size > 0 ? 0 : (Date.now() - lastBusyAt) / SECOND;
      const secondsLeft = (settings.idle_timeout ?? Number.POSITIVE_INFINITY) - idleFor;
      if (secondsLeft <= 0) return say("Stopping: the idle timeout has passed.");

      const claim = { wait_seconds: Math.min(CLAIM_WAIT_SECONDS, Math.ceil(secondsLeft)) };
      const { job } = await client.call<ClaimReply>("claim", claim, { signal: drain, timeout: MINUTE, onRetry });
      if (!job) continue;
      taken += 1;
      start(job);
    }
  } catch (error) {
    if (!drain.aborted) throw error;
  } finally {
    await Promise.all(running);
  }
}

function occasionally(report: (reason: string) => void): (reason: string) => void {
  let lastAt = 0;
  return (reason) => {
    if (Date.now() - lastAt < MINUTE) return;
    lastAt = Date.now();
    report(reason);
  };
}
