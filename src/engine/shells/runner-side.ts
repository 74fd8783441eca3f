// What a runner says about a shell, and about a job that waits for one.
import type { FrameBatch } from "../../common/frames.ts";
import { refuse } from "../../common/refusal.ts";
import { MINUTE } from "../../common/time.ts";
import { type InputFrame, LONGEST_HOLD, type OutputFrame, type ShellRequest } from "../../protocol/shells.ts";
import { isFinished } from "../../protocol/states.ts";
import { firstVisitor, recordVisit } from "../../results/shell-visits.ts";
import { type App, announce } from "../../store/app.ts";
import type { OpenShell } from "../../store/process-state.ts";
import { move } from "../advance/transitions.ts";
import { maskerFor, requireLease } from "../claims/leases.ts";
import { type Job, jobById } from "../records/jobs.ts";
import { settle } from "../settle/settle.ts";
import { whyClosed } from "./entry.ts";
import { endShell, readFrames, refuseAsClosed, writeFrames } from "./open-shells.ts";

function shellOf(app: App, job: Job, id: string): OpenShell {
  const shell = app.shells.get(id);
  if (shell?.jobId !== job.id || shell.stage === "ended") refuseAsClosed();
  shell.seenAt.runner = app.now();
  return shell;
}

/** The visit is on record before the runner learns what to start, and one that it turns down leaves no mark. */
export function acceptShell(app: App, job: Job, id: string): ShellRequest {
  const shell = shellOf(app, job, id);
  const obstacle = whyClosed(app.db, jobById(app.db, job.id) ?? job);
  if (obstacle) {
    endShell(app, shell, obstacle);
    refuseAsClosed();
  }
  if (shell.stage === "accepted") return shell.request;
  app.db.transaction(() => {
    recordVisit(app.db, job.id, id, { userName: shell.user.name, openedAt: app.now() });
    announce(app, `run:${job.runId}`);
  });
  shell.stage = "accepted";
  return shell.request;
}

export async function readInput(app: App, job: Job, id: string, from: number): Promise<{ frames: InputFrame[] }> {
  const shell = shellOf(app, job, id);
  if (shell.stage === "asked") refuse("conflict", "Accept the shell first.");
  const frames = await readFrames(app, shell, shell.input, from);
  shellOf(app, job, id);
  return { frames };
}

export async function writeOutput(
  app: App,
  job: Job,
  id: string,
  batch: FrameBatch<OutputFrame>,
): Promise<{ next: number }> {
  const shell = shellOf(app, job, id);
  const { next } = await writeFrames(app, shell, shell.output, batch);
  const hasLast = batch.frames.some(({ type }) => type === "exit" || type === "error");
  if (hasLast && next >= batch.from + batch.frames.length) endShell(app, shell);
  return { next };
}

/** The time that it waits does not count against its timeout, which the runner goes on enforcing. */
export function recordHold(app: App, job: Job, reason: string | undefined): void {
  const masker = maskerFor(app, requireLease(job));
  if (!job.plan?.steps?.isHeld && !firstVisitor(app.db, job.id)) refuse("conflict", "This job is not to be held.");
  settle(app, job.runId, ({ jobs }) => {
    const current = jobs.withId(job.id);
    if (!current || isFinished(current.state) || current.state === "cancelling") return [];
    const allowed = (current.plan?.steps?.timeoutMinutes ?? 0) * MINUTE + LONGEST_HOLD;
    const deadline = Math.ceil((current.startedAt ?? 0) + allowed);
    return [move(current, current.state, reason ? masker.mask(reason) : null, { deadline })];
  });
}
