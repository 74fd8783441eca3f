// Turns one kind of outbox event into one kind of webhook delivery.
import { isCausedByFork } from "../../engine/records/fork-origin.ts";
import type { Run } from "../../engine/records/runs.ts";
import { type Repository, repositoryById } from "../../forge/repositories.ts";
import { enqueue, type WebhookMessage } from "../../notifications/deliveries.ts";
import { webhooksWanting } from "../../notifications/webhooks.ts";
import type { App } from "../../store/app.ts";
import type { Event, Events } from "../../store/outbox.ts";

/** `run` is the one that it is about, if any. A fork's is not announced in a chat. */
export type Described = (Omit<WebhookMessage, "event"> & { run?: Run }) | undefined;

export type Describer<Type extends keyof Events> = (
  event: Event<Type>,
  repository: Repository,
  home: string,
) => Described | Promise<Described>;

export type Forward = <Type extends keyof Events>(
  type: Type,
  named: string | ((event: Event<Type>) => string),
  describe: Describer<Type>,
) => void;

/** With `isForPrograms`, the events repeat or add little to others, so a chat gets them only if it names them. */
export function webhookForwarder(app: App, { isForPrograms = false } = {}): Forward {
  const { db } = app;
  return (type, named, describe) => {
    const subscriber = isForPrograms && typeof named === "string" ? `${named} webhooks` : "webhooks";
    app.outbox.subscribe(subscriber, type, async (event) => {
      const name = typeof named === "string" ? named : named(event);
      // Nothing is described unless some webhook wants it.
      if (webhooksWanting(db, event.repositoryId, name).length === 0) return;
      const repository = repositoryById(db, event.repositoryId);
      const described = repository && (await describe(event, repository, `${app.url}/${repository.fullName}`));
      if (!repository || !described) return;
      const isQuiet = described.run && isCausedByFork(db, described.run);
      db.transaction(() => {
        for (const webhook of webhooksWanting(db, repository.id, name, described.action)) {
          if (webhook.format === "slack" && (isQuiet || (isForPrograms && webhook.events.length === 0))) continue;
          enqueue(app, repository, webhook, { ...described, event: name }, event.id);
        }
      });
    });
  };
}
