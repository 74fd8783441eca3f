import { MINUTE } from "../../common/time.ts";
import { caretakerOf } from "../../forge/caretaker.ts";
import { requireRepository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { nextOccurrence } from "../../workflow/cron.ts";
import { loadVersion } from "../records/versions.ts";
import { currentFiles, defaultOrigin, offerEvent } from "./offer.ts";
import { lookUpWorkflow, nextScheduled, type WorkflowRow } from "./workflows.ts";

declare module "../../store/outbox.ts" {
  interface Events {
    "schedule.due": { path: string; cron: string };
  }
}

/** Fires each schedule that is due. However long the server was down, a schedule catches up with one run. */
export function sweepSchedules(app: App): void {
  const now = app.now();
  for (const workflow of app.db.all<WorkflowRow>("SELECT * FROM workflows WHERE scheduledAt <= $now", { now })) {
    const { id, repositoryId, path, scheduledAt } = workflow;
    const version = loadVersion(app.db, workflow.version ?? "");
    app.db.transaction(() => {
      // Of two sweeps that saw the same window, only one moves it on.
      const next = { scheduledAt: nextScheduled(version, now), scheduleCheckedAt: now };
      if (app.db.update("workflows", { id, scheduledAt }, next) === 0) return;
      for (const { cron, timezone } of version.definition?.on.schedules ?? []) {
        if (isDue(workflow, cron, timezone, now)) app.outbox.emit(repositoryId, "schedule.due", { path, cron });
      }
    });
  }
}

function isDue(workflow: WorkflowRow, cron: string, timezone: string | undefined, now: number): boolean {
  const checkedAt = workflow.scheduleCheckedAt ?? Number.NEGATIVE_INFINITY;
  // A clock that was behind and has been put right passes again what has been dealt with.
  const after = Math.max((workflow.scheduledAt ?? now) - 1, checkedAt <= now ? checkedAt : 0);
  const due = nextOccurrence(cron, after, timezone);
  if (due === null || due > now) return false;
  // So does one that was set back across the minute that fired last.
  return !(due <= checkedAt && checkedAt < due + MINUTE);
}

/** For when the clock may have gone back. A schedule that was set by a later date would be silent until then. */
export function rewindSchedules(app: App): void {
  const now = app.now();
  const sql = "SELECT * FROM workflows WHERE scheduledAt > $now AND coalesce(scheduleCheckedAt > $now, TRUE)";
  for (const { id, version, scheduledAt } of app.db.all<WorkflowRow>(sql, { now })) {
    const next = nextScheduled(loadVersion(app.db, version ?? ""), now);
    if (next !== null && next < (scheduledAt ?? 0)) app.db.update("workflows", { id }, { scheduledAt: next });
  }
}

export async function dispatchSchedule(
  app: App,
  { id, repositoryId, path, cron }: Event<"schedule.due">,
): Promise<void> {
  const repository = requireRepository(app.db, repositoryId);
  const origin = defaultOrigin(app, repository);
  if (!origin || repository.isArchived) return;
  const files = currentFiles(app, origin).filter((file) => file.path === path);
  const workflow = lookUpWorkflow(app.db, repositoryId, path);
  const actor = caretakerOf(app.db, repository, workflow?.scheduleActorId);
  const sender = { id: actor?.id ?? repository.ownerId, name: actor?.name ?? repository.owner, isJob: false };
  const trigger = { ...origin, event: "schedule", cause: `schedule ${id}`, title: `Scheduled: ${cron}`, sender };
  await offerEvent(app, { ...trigger, payload: { schedule: cron }, facts: {} }, files);
}
