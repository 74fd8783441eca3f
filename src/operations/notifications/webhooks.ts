import * as v from "valibot";
import { Positive, Words, YesOrNo } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import { oneOf } from "../../common/words.ts";
import * as deliveries from "../../notifications/deliveries.ts";
import * as webhooks from "../../notifications/webhooks.ts";
import { checkDestination } from "../../outbound/addresses.ts";
import { newCredential } from "../../store/key.ts";
import { Name, Nothing, omittable, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const EVENT = new RegExp(`^(${webhooks.WEBHOOK_EVENTS.join("|")})(\\.[a-z_]{1,40})?$`);
const Events = v.pipe(
  Words,
  v.maxLength(100),
  v.array(
    v.pipe(
      v.string(),
      v.regex(EVENT, () => `must be ${oneOf(webhooks.WEBHOOK_EVENTS)}, perhaps with .action after it`),
    ),
  ),
);

const WebhookSummary = v.object({
  id: v.number(),
  origin: v.pipe(v.string(), v.description("The rest of the address is never shown again: it may be a secret.")),
  events: v.array(v.string()),
  format: v.picklist(webhooks.WEBHOOK_FORMATS),
  active: v.boolean(),
});
export type WebhookSummary = v.InferOutput<typeof WebhookSummary>;

function summarise({ id, origin, events, format, isActive }: webhooks.Webhook): WebhookSummary {
  return { id, origin, events, format, active: isActive === 1 };
}

const DeliverySummary = v.object({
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

function summariseDelivery(delivery: deliveries.Delivery): DeliverySummary {
  const { id, guid, event, action, tries, dueAt, status, response, body } = delivery;
  const ending = status !== null && status < 300 ? "succeeded" : "failed";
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

export const listWebhooks = repositoryOperation({
  route: "GET /api/repos/webhooks",
  summary: "List a repository's webhooks",
  ability: "repository:settings",
  input: Nothing,
  output: v.object({ webhooks: v.array(WebhookSummary) }),
  read: ({ app, repository }) => ({ webhooks: webhooks.listWebhooks(app.db, repository.id).map(summarise) }),
});

export const createWebhook = repositoryOperation({
  route: "POST /api/repos/webhooks",
  summary: "Add a webhook, and send it a ping. With no events it gets all, and with no secret one is made",
  ability: "repository:settings",
  audit: "webhook.created",
  input: v.object({
    url: v.pipe(v.string(), v.trim(), v.maxLength(2000)),
    secret: omittable(Name),
    events: v.optional(Events, []),
    format: v.optional(v.picklist(webhooks.WEBHOOK_FORMATS), "json"),
  }),
  output: v.object({ webhook: WebhookSummary, secret: v.optional(v.string()) }),
  prepare: ({ app }, { url }) => checkDestination(url, app.settings.outbound_allow),
  commit: ({ app, repository }, { url, secret: given, ...options }) => {
    const secret = given ?? newCredential("rvw");
    const webhook = webhooks.insertWebhook(app, repository.id, { url, secret }, { ...options, isActive: 1 });
    const link = `${app.url}/${repository.fullName}`;
    deliveries.enqueue(app, repository, webhook, {
      event: "ping",
      payload: { hook_id: webhook.id },
      summary: "This webhook works.",
      url: link,
    });
    return { webhook: summarise(webhook), secret: given ? undefined : secret };
  },
});

export const updateWebhook = repositoryOperation({
  route: "POST /api/repos/webhooks/update",
  summary: "Change a webhook's events, or pause it",
  ability: "repository:settings",
  audit: "webhook.updated",
  input: v.object({ webhook: Positive, events: v.optional(Events), active: v.optional(YesOrNo) }),
  output: Nothing,
  commit: ({ app, repository }, { webhook: id, events, active }) => {
    const webhook = webhooks.findWebhook(app.db, repository.id, id);
    webhooks.updateWebhook(app.db, webhook, events ?? webhook.events, active ?? webhook.isActive === 1);
    return {};
  },
});

export const deleteWebhook = repositoryOperation({
  route: "POST /api/repos/webhooks/delete",
  summary: "Delete a webhook, with its deliveries",
  ability: "repository:settings",
  audit: "webhook.deleted",
  input: v.object({ webhook: Positive }),
  output: Nothing,
  commit: ({ app, repository }, { webhook }) => {
    webhooks.deleteWebhook(app, webhooks.findWebhook(app.db, repository.id, webhook));
    return {};
  },
});

export const listDeliveries = repositoryOperation({
  route: "GET /api/repos/webhooks/deliveries",
  summary: "Read a webhook's delivery log, newest first",
  ability: "repository:settings",
  input: v.object({ webhook: Positive, ...PAGE_FIELDS }),
  output: v.object({ webhook: WebhookSummary, deliveries: v.array(DeliverySummary), ...PAGE_INFO }),
  read: ({ app, repository }, { webhook: id, ...request }) => {
    const webhook = webhooks.findWebhook(app.db, repository.id, id);
    const { rows, ...info } = deliveries.pageOfDeliveries(app.db, webhook, request);
    return { webhook: summarise(webhook), deliveries: rows.map(summariseDelivery), ...info };
  },
});

export const redeliver = repositoryOperation({
  route: "POST /api/repos/webhooks/redeliver",
  summary: "Send a delivery again, with the same body and guid",
  ability: "repository:settings",
  audit: "webhook.redelivered",
  input: v.object({ webhook: Positive, delivery: Positive }),
  output: Nothing,
  commit: ({ app, repository }, { webhook, delivery }) => {
    const found = webhooks.findWebhook(app.db, repository.id, webhook);
    deliveries.insertDelivery(app, deliveries.findDelivery(app.db, found, delivery));
    return {};
  },
});
