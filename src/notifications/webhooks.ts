import { refuse } from "../common/refusal.ts";
import { discard } from "../forge/hide-repository.ts";
import type { App } from "../store/app.ts";
import type { Bindings, Bit, Db } from "../store/database.ts";

export const WEBHOOK_FORMATS = ["json", "slack"] as const;

const MOST_WEBHOOKS = 20;

/** `isUrlShown` is for an address whose giver expects to read it back, as GitHub's clients do. */
export type Endpoint = { url: string; secret: string; isUrlShown?: boolean };

export type Webhook = {
  id: number;
  repositoryId: number;
  /** May be empty. */
  name: string;
  origin: string;
  sealed: string;
  /** Each is an event, or `event.action` for only one of its actions. None means all. */
  events: string[];
  format: (typeof WEBHOOK_FORMATS)[number];
  isActive: Bit;
  createdAt: number;
  updatedAt: number;
};

type WebhookOptions = Pick<Webhook, "name" | "events" | "format" | "isActive">;

type WebhookRow = Omit<Webhook, "events"> & { events: string };

function fromRow(row: WebhookRow): Webhook {
  return { ...row, events: JSON.parse(row.events) };
}

export function listWebhooks(db: Db, repositoryId: number): Webhook[] {
  const sql = "SELECT * FROM webhooks WHERE repositoryId = $repositoryId ORDER BY id";
  return db.all<WebhookRow>(sql, { repositoryId }).map(fromRow);
}

export function findWebhook(db: Db, repositoryId: number, id: number): Webhook {
  const webhook = listWebhooks(db, repositoryId).find((each) => each.id === id);
  return webhook ?? refuse("not_found", `This repository has no webhook ${id}.`);
}

/** With no action, those that want any of the event's actions. */
export function webhooksWanting(db: Db, repositoryId: number, event: string | string[], action?: string): Webhook[] {
  const isWanted = (wanted: string): boolean => {
    const [name = "", only = action] = wanted.split(".");
    return [event].flat().includes(name) && (action === undefined || only === action);
  };
  return listWebhooks(db, repositoryId).filter(({ isActive, events }) => {
    return isActive && (events.length === 0 || events.some(isWanted));
  });
}

/** The address is not looked up. Each delivery checks it in any case. */
export function insertWebhook(app: App, repositoryId: number, endpoint: Endpoint, options: WebhookOptions): Webhook {
  const { db } = app;
  if (listWebhooks(db, repositoryId).length >= MOST_WEBHOOKS) {
    refuse("conflict", `A repository may have ${MOST_WEBHOOKS} webhooks. Delete one first.`);
  }
  const id = db.insert("webhooks", {
    repositoryId,
    createdAt: app.now(),
    ...columnsOf(app, repositoryId, endpoint, options),
  });
  return findWebhook(db, repositoryId, id);
}

function columnsOf(app: App, repositoryId: number, endpoint: Endpoint, options: WebhookOptions): Bindings {
  const { name, events, format, isActive } = options;
  const sealed = app.key.seal(`webhooks/${repositoryId}`, JSON.stringify(endpoint));
  return {
    name,
    origin: new URL(endpoint.url).origin,
    sealed,
    events: JSON.stringify(events),
    format,
    isActive,
    updatedAt: app.now(),
  };
}

export function endpointOf(app: App, { repositoryId, sealed }: Pick<Webhook, "repositoryId" | "sealed">): Endpoint {
  return JSON.parse(app.key.open(`webhooks/${repositoryId}`, sealed));
}

export function updateWebhook(
  app: App,
  { id, repositoryId }: Webhook,
  endpoint: Endpoint,
  options: WebhookOptions,
): Webhook {
  app.db.update("webhooks", { id }, columnsOf(app, repositoryId, endpoint, options));
  return findWebhook(app.db, repositoryId, id);
}

export function deleteWebhook(app: App, { id }: Webhook): void {
  app.db.update("webhooks", { id }, { isActive: 0 });
  discard(app, "webhooks", id);
}
