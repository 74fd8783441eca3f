import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { wasTaken } from "../../github/hooks.ts";
import * as deliveries from "../../notifications/deliveries.ts";
import * as webhooks from "../../notifications/webhooks.ts";
import type { Db } from "../../store/database.ts";
import { Time } from "../fields.ts";

const LastResult = v.object({
  event: v.string(),
  succeeded: v.boolean(),
  status: v.nullable(v.number()),
  error: v.pipe(v.nullable(v.string()), v.description("Why there was no answer.")),
  will_retry: v.boolean(),
  created_at: Time,
});

export const WebhookSummary = v.object({
  id: v.number(),
  name: v.string(),
  origin: v.pipe(v.string(), v.description("The rest of the address is never shown again: it may be a secret.")),
  events: v.array(v.string()),
  format: v.picklist(webhooks.WEBHOOK_FORMATS),
  active: v.boolean(),
  updated_at: Time,
  last_result: v.pipe(v.nullable(LastResult), v.description("Of the newest delivery that has been tried.")),
});
export type WebhookSummary = v.InferOutput<typeof WebhookSummary>;

export function summariseWebhooks(db: Db, listed: webhooks.Webhook[]): WebhookSummary[] {
  const results = deliveries.lastResultsOf(
    db,
    listed.map(({ id }) => id),
  );
  return listed.map(({ id, name, origin, events, format, isActive, updatedAt }) => {
    const last = results.get(id);
    return {
      id,
      name,
      origin,
      events,
      format,
      active: isActive === 1,
      updated_at: isoTime(updatedAt),
      last_result: last ? summariseResult(last) : null,
    };
  });
}

export function summariseWebhook(db: Db, webhook: webhooks.Webhook): WebhookSummary {
  return summariseWebhooks(db, [webhook])[0] as WebhookSummary;
}

function summariseResult(result: deliveries.DeliveryResult): v.InferOutput<typeof LastResult> {
  const { event, status, response, dueAt, createdAt } = result;
  return {
    event,
    status,
    succeeded: wasTaken(result),
    error: status === null ? response : null,
    will_retry: dueAt !== null,
    created_at: isoTime(createdAt),
  };
}

export const DeliverySummary = v.object({
  id: v.number(),
  guid: v.string(),
  event: v.string(),
  action: v.nullable(v.string()),
  state: v.picklist(["queued", "succeeded", "failed"]),
  tries: v.number(),
  next_try_at: v.nullable(Time),
  status: v.nullable(v.number()),
  response: v.pipe(v.nullable(v.string()), v.description("How the last answer began, or why there was none.")),
  body: v.string(),
  created_at: Time,
});
export type DeliverySummary = v.InferOutput<typeof DeliverySummary>;

export function summariseDelivery(delivery: deliveries.Delivery): DeliverySummary {
  const { id, guid, event, action, tries, dueAt, status, response, body } = delivery;
  const ending = wasTaken(delivery) ? "succeeded" : "failed";
  return {
    id,
    guid,
    event,
    action,
    tries,
    status,
    response,
    body,
    state: dueAt === null ? ending : "queued",
    next_try_at: isoTime(dueAt),
    created_at: isoTime(delivery.createdAt),
  };
}
