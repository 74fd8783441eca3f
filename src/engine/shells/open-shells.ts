// The shells that are open. The server only passes frames between the person and the runner, and keeps none of them.
import { type FrameBatch, FrameQueue } from "../../common/frames.ts";
import { refuse } from "../../common/refusal.ts";
import { duration, MINUTE, SECOND } from "../../common/time.ts";
import { LONGEST_HOLD, type ShellRequest } from "../../protocol/shells.ts";
import type { App } from "../../store/app.ts";
import type { OpenShell } from "../../store/process-state.ts";

const MOST_SHELLS_IN_A_JOB = 10;
const LONGEST_POLL = 20 * SECOND;
const LONGEST_WAIT_FOR_RUNNER = 20 * SECOND;
const LONGEST_ABSENCE = MINUTE;
const LONGEST_IDLE = 30 * MINUTE;

/** The ids of the job's shells that have not ended. */
export function shellsOf({ shells }: App, jobId: number): string[] {
  return [...shells.values()].filter((shell) => shell.jobId === jobId && shell.stage !== "ended").map(({ id }) => id);
}

/** Its runner hears of it in the answer to its heartbeat, or to its poll for a kept machine. */
export function addShell(app: App, jobId: number, user: OpenShell["user"], request: ShellRequest): OpenShell {
  if (shellsOf(app, jobId).length >= MOST_SHELLS_IN_A_JOB) {
    refuse("conflict", `A job can have ${MOST_SHELLS_IN_A_JOB} shells at once. Close one first.`);
  }
  const now = app.now();
  const shell: OpenShell = {
    id: crypto.randomUUID(),
    jobId,
    user,
    request,
    input: new FrameQueue(),
    output: new FrameQueue(),
    stage: "asked",
    openedAt: now,
    seenAt: { person: now, runner: now, frame: now },
  };
  app.db.afterCommit(() => {
    app.shells.set(shell.id, shell);
    app.signals.send(`job:${jobId}`);
  });
  return shell;
}

export function refuseAsClosed(): never {
  return refuse("not_found", "The shell has closed. Restarting the server closes every shell.");
}

/** Waits while the reader is behind. Returns the number of the first frame that has not been taken. */
export async function writeFrames<Frame>(
  app: App,
  shell: OpenShell,
  queue: FrameQueue<Frame>,
  batch: FrameBatch<Frame>,
): Promise<{ next: number }> {
  if (batch.from > queue.next) refuse("invalid", `from: the next frame is number ${queue.next}.`);
  await waitUntil(app, shell, () => !queue.isFull);
  if (!queue.isFull && shell.stage !== "ended") {
    queue.write(batch);
    shell.seenAt.frame = app.now();
    app.signals.send(`shell:${shell.id}`);
  }
  return { next: queue.next };
}

/** Waits a while for frames, if there are none. */
export async function readFrames<Frame>(
  app: App,
  shell: OpenShell,
  queue: FrameQueue<Frame>,
  from: number,
): Promise<Frame[]> {
  queue.read(from);
  app.signals.send(`shell:${shell.id}`);
  await waitUntil(app, shell, () => queue.next > from);
  return queue.read(from);
}

async function waitUntil(app: App, shell: OpenShell, isReady: () => boolean): Promise<void> {
  const stopping = new AbortController();
  const stopListening = app.signals.listen("stopping", () => stopping.abort());
  const giveUpAt = performance.now() + LONGEST_POLL;
  while (!isReady() && shell.stage !== "ended" && !stopping.signal.aborted && performance.now() < giveUpAt) {
    await app.signals.next([`shell:${shell.id}`], giveUpAt - performance.now(), stopping.signal);
  }
  stopListening();
}

/** `message` is for the person, unless the runner has sent the last frame itself. */
export function endShell(app: App, shell: OpenShell, message?: string): void {
  if (shell.stage === "ended") return;
  shell.stage = "ended";
  if (message) shell.output.write({ from: shell.output.next, frames: [{ type: "error", message }] });
  app.signals.send(`shell:${shell.id}`);
}

/** Ends those that one side has left or that have lasted too long, and forgets those that nobody will read. */
export function sweepShells(app: App): void {
  const now = app.now();
  for (const shell of app.shells.values()) {
    const isDeserted = now - shell.seenAt.person > LONGEST_ABSENCE;
    const reason = whyOverdue(shell, now);
    if (isDeserted || reason) endShell(app, shell, reason ?? "The shell was closed, because nobody was reading it.");
    if (isDeserted) app.shells.delete(shell.id);
  }
}

function whyOverdue({ stage, openedAt, seenAt, request }: OpenShell, now: number): string | undefined {
  if (stage === "asked" && now - openedAt > LONGEST_WAIT_FOR_RUNNER) return "The job's runner did not answer.";
  if (now - seenAt.runner > LONGEST_ABSENCE) return "The job's runner has stopped answering.";
  if (!request.command && now - seenAt.frame > LONGEST_IDLE) {
    return `The shell was closed, because nothing was typed or printed for ${duration(LONGEST_IDLE)}.`;
  }
  return now - openedAt > LONGEST_HOLD ? `The shell has had its ${duration(LONGEST_HOLD)}.` : undefined;
}
