import { messageOf } from "../src/common/refusal.ts";
import { MINUTE, SECOND } from "../src/common/time.ts";
import type { Assignment, ClaimReply } from "../src/protocol/messages.ts";
import type { Client } from "./client.ts";
import type { Equipment } from "./equipment.ts";
import { runLifecycleHook } from "./hooks/lifecycle.ts";
import { keepHouse } from "./housekeeping.ts";
import { type AttemptControls, runAttempt } from "./job/attempt.ts";
import { Removals } from "./job/removals.ts";
import { Keeper } from "./kept/keeper.ts";
import { join, leave } from "./membership.ts";
import type { RunnerSettings } from "./settings.ts";
import { surveyMachine } from "./survey.ts";

const CLAIM_WAIT_SECONDS = 25;

export type RunnerControls = Partial<Omit<AttemptControls, "removals" | "keeper">> & {
  /** Take no more jobs, and return when the ones in hand have ended. */
  drain: AbortSignal;
  /** Give the jobs in hand back to the server, to be queued again, and stop them. */
  handBack?: AbortSignal;
  /** The runner was given the server's data folder. */
  hasServersData?: boolean;
  /** Called when it is about to claim its first job. */
  onReady?: () => void;
  say: (line: string) => void;
};

/** Claims and runs jobs until it is told to stop, or reaches its job limit or idle timeout. */
export async function runRunner(settings: RunnerSettings, token: string, controls: RunnerControls): Promise<void> {
  const { url, labels } = settings;
  const { drain, say } = controls;
  const onRetry = occasionally((reason) => say(`Cannot reach ${url}, and will keep trying: ${reason}`));
  const equipment = await surveyMachine(settings, say);
  if (equipment.whyUnisolated) {
    const warn = controls.local?.warn ?? say;
    warn(`Jobs will run with no isolation, because no sandbox can be made here. ${equipment.whyUnisolated}`);
  }
  await using _housekeeping = keepHouse(settings, say);
  const tags = { ...settings.tags, ...(await runLifecycleHook(settings, "runner-startup", say)) };
  try {
    const membership = await join({ ...settings, tags }, equipment, token, { signal: drain, onRetry });
    const { client, name, seesServersData } = membership;
    if (equipment.whyUnisolated && (seesServersData || controls.hasServersData) && !controls.local) {
      await membership.takeOnlyAdministratorsRuns();
      say("They could read the server's data, so only administrators' runs are taken. --isolation host takes all.");
    }
    say(
      `Runner ${name} is connected to ${url}, with the labels ${labels.join(", ")}. Its isolation is ${equipment.isolation}.`,
    );
    controls.onReady?.();
    const working = work(client, { ...settings, name }, equipment, controls, onRetry);
    await working.finally(() => leave(client, { stage: "gone" }));
  } catch (error) {
    if (!drain.aborted) throw error;
  } finally {
    await runLifecycleHook(settings, "runner-shutdown", say);
  }
}

async function work(
  client: Client,
  settings: RunnerSettings,
  equipment: Equipment,
  controls: RunnerControls,
  onRetry: (reason: string) => void,
): Promise<void> {
  const { drain, handBack, say } = controls;
  const running = new Map<number, Promise<void>>();
  const removals = new Removals(equipment, say);
  // One that stops after some jobs is on a machine that goes with it.
  const isKeeping = settings.keep_mib > 0 && settings.jobs === undefined && !controls.local;
  const keeper = isKeeping ? new Keeper(settings, removals, say) : undefined;
  const handedBack = new AbortController();
  const abandon = AbortSignal.any([handedBack.signal, controls.abandon ?? handedBack.signal]);
  let lastBusyAt = performance.now();
  let nonce = crypto.randomUUID();

  drain.addEventListener("abort", () => running.size > 0 && leave(client, { stage: "draining" }));
  handBack?.addEventListener("abort", async () => {
    await leave(client, { stage: "draining", hand_back: [...running.keys()] });
    handedBack.abort();
  });

  const start = (assignment: Assignment): void => {
    const { repository, run_number } = assignment.contexts.github;
    const title = `${repository} run ${run_number}: ${assignment.name}`;
    say(`${title} started`);
    keeper?.makeRoom();
    const attempt = runAttempt(settings, equipment, assignment, { ...controls, abandon, removals, keeper })
      .then((outcome) => say(`${title} ${outcome}`))
      .catch((error) => say(`${title} was given up: ${messageOf(error)}`))
      .finally(() => {
        lastBusyAt = performance.now();
        running.delete(assignment.id);
      });
    running.set(assignment.id, attempt);
  };

  try {
    for (let taken = 0; taken < (settings.jobs ?? Number.POSITIVE_INFINITY); ) {
      if (running.size >= settings.capacity) await Promise.race(running.values());
      await removals.fewerThan(settings.capacity + 1);
      if (keeper?.hasVisitors) lastBusyAt = performance.now();
      const idleFor = running.size > 0 ? 0 : (performance.now() - lastBusyAt) / SECOND;
      const secondsLeft = (settings.idle_timeout ?? Number.POSITIVE_INFINITY) - idleFor;
      if (secondsLeft <= 0) return say("Stopping: the idle timeout has passed.");

      const claim = { wait_seconds: Math.min(CLAIM_WAIT_SECONDS, Math.ceil(secondsLeft)), nonce };
      const { job, stop } = await client.call<ClaimReply>("claim", claim, { signal: drain, timeout: MINUTE, onRetry });
      if (stop) return say("Stopping: the server has no more work for this runner.");
      if (!job) continue;
      taken += 1;
      nonce = crypto.randomUUID();
      start(job);
    }
  } finally {
    await Promise.all(running.values());
    await keeper?.dropAll();
    await removals.fewerThan(1);
  }
}

export function occasionally(report: (reason: string) => void): (reason: string) => void {
  let lastAt = Number.NEGATIVE_INFINITY;
  return (reason) => {
    if (performance.now() - lastAt < MINUTE) return;
    lastAt = performance.now();
    report(reason);
  };
}
