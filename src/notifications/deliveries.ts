// A delivery is a row, written from the outbox and tried until it is taken, so a restart loses none.
import { createHmac } from "node:crypto";
import { messageOf, refuse } from "../common/refusal.ts";
import { DAY, SECOND } from "../common/time.ts";
import type { Repository } from "../forge/repositories.ts";
import { githubEnvelope } from "../github/envelope.ts";
import { fetchOutside } from "../outbound/http.ts";
import { type App, announce } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import { type ListQuery, loadMany, type Page, type PageRequest, selectAll, selectPage } from "../store/query.ts";
import { type DeliveryQueue, nextTry } from "./delivery-worker.ts";
import { type Endpoint, endpointOf, type Webhook } from "./webhooks.ts";

const TIMEOUT = 15 * SECOND;
const LONGEST_RESPONSE = 1000;

/** Something that happened, both as data and as a sentence with a link. */
export type WebhookMessage = { event: string; action?: string; payload: object; summary: string; url: string };

export type Delivery = {
  id: number;
  webhookId: number;
  /** The same for every try and redelivery, so that a receiver can tell a repeat. */
  guid: string;
  event: string;
  action: string | null;
  tries: number;
  dueAt: number | null;
  status: number | null;
  response: string | null;
  createdAt: number;
  triedAt: number | null;
  /** How long its last try took. */
  milliseconds: number;
  isRedelivery: Bit;
  body: string;
};

function slackBody({ fullName }: Repository, { summary, url }: WebhookMessage): object {
  const text = summary.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return { text: `[${fullName}] <${url}|${text}>` };
}

export function enqueue(
  app: App,
  repository: Repository,
  webhook: Webhook,
  happening: WebhookMessage,
  eventId?: number,
): void {
  const { event, action, payload } = happening;
  const full = { event, action, ...payload, ...githubEnvelope(app.url, repository, event) };
  const body = JSON.stringify(webhook.format === "slack" ? slackBody(repository, happening) : full);
  const guid = crypto.randomUUID();
  insertDelivery(app, { webhookId: webhook.id, guid, event, action: action ?? null, body }, eventId);
}

export function insertDelivery(
  app: App,
  { webhookId, guid, event, action, body }: Pick<Delivery, "webhookId" | "guid" | "event" | "action" | "body">,
  eventId?: number,
  isRedelivery = false,
): void {
  app.db.run(
    `INSERT INTO webhook_deliveries (webhookId, eventId, guid, event, action, body, isRedelivery, dueAt, createdAt)
     VALUES ($webhookId, $eventId, $guid, $event, $action, $body, $isRedelivery, $now, $now) ON CONFLICT DO NOTHING`,
    { webhookId, eventId, guid, event, action, body, isRedelivery, now: app.now() },
  );
  announce(app, "deliveries");
}

const DELIVERIES: ListQuery<{ webhookId: number; id?: number; wasTaken?: boolean; wasTried?: boolean }> = {
  select: "SELECT * FROM webhook_deliveries",
  filters: {
    webhookId: "webhookId = $webhookId",
    id: "id = $id",
    wasTried: "(tries > 0) = $wasTried",
    wasTaken: "coalesce(status < 300, false) = $wasTaken",
  },
  key: "webhook_deliveries.id",
};

export function pageOfDeliveries(
  db: Db,
  webhook: Webhook,
  request: PageRequest,
  outcome: { wasTaken?: boolean; wasTried?: boolean } = {},
): Page<Delivery> {
  return selectPage(db, DELIVERIES, { webhookId: webhook.id, ...outcome }, request);
}

export type DeliveryResult = Pick<Delivery, "event" | "dueAt" | "status" | "response" | "createdAt">;

const SELECT_LAST_RESULTS = `
  SELECT webhooks.id, event, dueAt, status, response, last.createdAt FROM webhooks JOIN webhook_deliveries last
  ON last.id = (SELECT max(id) FROM webhook_deliveries WHERE webhookId = webhooks.id AND tries > 0)`;

/** By webhook, the newest delivery that has been tried. */
export function lastResultsOf(db: Db, webhookIds: number[]): Map<number, DeliveryResult> {
  return loadMany<DeliveryResult & { id: number }>(db, SELECT_LAST_RESULTS, "webhooks.id", webhookIds);
}

export function findDelivery(db: Db, webhook: Webhook, id: number): Delivery {
  const [delivery]: Delivery[] = selectAll(db, DELIVERIES, { webhookId: webhook.id, id });
  return delivery ?? refuse("not_found", `Webhook ${webhook.id} has no delivery ${id}.`);
}

type Answer = Pick<Delivery, "status" | "response">;

type DueDelivery = Delivery & Pick<Webhook, "repositoryId" | "sealed">;

async function post(
  app: App,
  { url, secret }: Endpoint,
  delivery: DueDelivery,
  stopping: AbortSignal,
): Promise<Answer> {
  const { event, guid, body } = delivery;
  const signed = (hash: string): string => `${hash}=${createHmac(hash, secret).update(body).digest("hex")}`;
  // GitHub's names, so that existing receivers and their libraries work unchanged. Some check the user agent's start.
  const headers = {
    "content-type": "application/json",
    "user-agent": "GitHub-Hookshot/reviewos",
    "x-github-event": event,
    "x-github-delivery": guid,
    "x-github-hook-id": String(delivery.webhookId),
    "x-github-hook-installation-target-id": String(delivery.repositoryId),
    "x-github-hook-installation-target-type": "repository",
    "x-hub-signature": signed("sha1"),
    "x-hub-signature-256": signed("sha256"),
  };
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(TIMEOUT)]);
  try {
    const response = await fetchOutside(url, app.settings.outbound_allow, { method: "POST", headers, body, signal });
    return { status: response.status, response: await beginningOf(response).catch(messageOf) };
  } catch (error) {
    return { status: null, response: messageOf(error) };
  }
}

async function beginningOf({ body }: Response): Promise<string> {
  for await (const chunk of body ?? []) return new TextDecoder().decode(chunk.subarray(0, LONGEST_RESPONSE));
  return "";
}

export const WEBHOOK_QUEUE: DeliveryQueue = {
  name: "webhooks",
  destinationsDue: ({ db, now }) => {
    return db.column(
      `SELECT id FROM webhooks
       WHERE isActive AND EXISTS (SELECT 1 FROM webhook_deliveries WHERE webhookId = webhooks.id AND dueAt <= $now)`,
      { now: now() },
    );
  },
  async sendNext(app, webhookId, stopping) {
    const due = app.db.get<DueDelivery>(
      `SELECT deliveries.*, repositoryId, sealed
       FROM webhook_deliveries deliveries JOIN webhooks ON webhooks.id = webhookId
       WHERE webhookId = $webhookId AND isActive AND dueAt <= $now ORDER BY dueAt, deliveries.id LIMIT 1`,
      { webhookId, now: app.now() },
    );
    if (!due) return false;
    const triedAt = app.now();
    const answer = await post(app, endpointOf(app, due), due, stopping);
    if (answer.status === null && stopping.aborted) return false;
    const isFinal = answer.status !== null && answer.status < 500 && ![408, 429].includes(answer.status);
    const tries = due.tries + 1;
    const dueAt = isFinal ? null : nextTry(tries, app.now());
    app.db.update(
      "webhook_deliveries",
      { id: due.id },
      { ...answer, tries, dueAt, triedAt, milliseconds: Math.max(app.now() - triedAt, 0) },
    );
    return true;
  },
};

export function sweepDeliveries(app: App): void {
  app.db.run(
    `DELETE FROM webhook_deliveries
     WHERE id IN (SELECT id FROM webhook_deliveries WHERE createdAt < $expired LIMIT 2000)`,
    { expired: app.now() - app.settings.delivery_retention_days * DAY },
  );
}
