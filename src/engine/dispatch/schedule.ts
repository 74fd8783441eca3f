import { requireRepository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { nextOccurrence } from "../../workflow/cron.ts";
import { loadVersion } from "../records/versions.ts";
import { currentFiles, defaultOrigin, offerEvent } from "./offer.ts";
import { nextScheduled, type WorkflowRow } from "./workflows.ts";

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
      const moved = app.db.update("workflows", { id, scheduledAt }, { scheduledAt: nextScheduled(version, now) });
      if (moved === 0) return;
      for (const { cron, timezone } of version.definition?.on.schedules ?? []) {
        const due = nextOccurrence(cron, (scheduledAt ?? now) - 1, timezone);
        if (due !== null && due <= now) app.outbox.emit(repositoryId, "schedule.due", { path, cron });
      }
    });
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
  const sender = { id: repository.ownerId, name: repository.owner, isJob: false };
  const trigger = { ...origin, event: "schedule", cause: `schedule ${id}`, title: `Scheduled: ${cron}`, sender };
  await offerEvent(app, { ...trigger, payload: { schedule: cron }, facts: {} }, files);
}
