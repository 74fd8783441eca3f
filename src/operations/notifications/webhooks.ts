import * as v from "valibot";
import { Positive, Words, YesOrNo } from "../../common/fields.ts";
import * as deliveries from "../../notifications/deliveries.ts";
import { whyNeverFires } from "../../notifications/webhook-events.ts";
import * as webhooks from "../../notifications/webhooks.ts";
import { checkDestination } from "../../outbound/addresses.ts";
import { newCredential } from "../../store/key.ts";
import { Name, Nothing, omittable, PAGE_FIELDS, PAGE_INFO } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import {
  DeliverySummary,
  summariseDelivery,
  summariseWebhook,
  summariseWebhooks,
  WebhookSummary,
} from "./webhook-shapes.ts";

const EventName = v.pipe(
  v.string(),
  v.maxLength(100),
  v.check(
    (name) => whyNeverFires(name) === undefined,
    ({ input }) => whyNeverFires(input.slice(0, 100)) ?? "",
  ),
);
const Events = v.pipe(Words, v.maxLength(100), v.array(EventName));
const Address = v.pipe(v.string(), v.trim(), v.maxLength(2000));
const Label = v.pipe(v.string(), v.trim(), v.maxLength(100), v.description("Tells it from the repository's others."));

const ShowUrl = v.optional(v.pipe(YesOrNo, v.description("Lets /api/v3 give the whole of this address back.")));

function ping({ app, repository }: RepositoryContext, webhook: webhooks.Webhook): void {
  deliveries.enqueue(app, repository, webhook, {
    event: "ping",
    payload: { hook_id: webhook.id },
    summary: "This webhook works.",
    url: `${app.url}/${repository.fullName}`,
  });
}

export const listWebhooks = repositoryOperation({
  route: "GET /api/repos/webhooks",
  summary: "List a repository's webhooks",
  ability: "repository:settings",
  input: Nothing,
  output: v.object({ webhooks: v.array(WebhookSummary) }),
  read: ({ app, repository }) => ({
    webhooks: summariseWebhooks(app.db, webhooks.listWebhooks(app.db, repository.id)),
  }),
});

export const createWebhook = repositoryOperation({
  route: "POST /api/repos/webhooks",
  summary: "Add a webhook, and send it a ping. With no events it gets all, and with no secret one is made",
  ability: "repository:settings",
  audit: "webhook.created",
  input: v.object({
    name: v.optional(Label, ""),
    url: Address,
    secret: omittable(Name),
    events: v.optional(Events, []),
    format: v.optional(v.picklist(webhooks.WEBHOOK_FORMATS), "json"),
    active: v.optional(YesOrNo, true),
    show_url: ShowUrl,
  }),
  output: v.object({ webhook: WebhookSummary, secret: v.optional(v.string()) }),
  prepare: ({ app }, { url }) => checkDestination(url, app.settings.outbound_allow),
  commit: (context, { url, secret: given, active, show_url: isUrlShown, ...options }) => {
    const { app, repository } = context;
    const secret = given ?? newCredential("rvw");
    const webhook = webhooks.insertWebhook(
      app,
      repository.id,
      { url, secret, isUrlShown },
      { ...options, isActive: active ? 1 : 0 },
    );
    context.addToAudit({ webhook: webhook.id, origin: webhook.origin });
    if (active) ping(context, webhook);
    return { webhook: summariseWebhook(app.db, webhook), secret: given ? undefined : secret };
  },
});

export const updateWebhook = repositoryOperation({
  route: "POST /api/repos/webhooks/update",
  summary: "Change a webhook, or pause it. What is left out stays, and a new address or secret is sent a ping",
  ability: "repository:settings",
  audit: "webhook.updated",
  input: v.object({
    webhook: Positive,
    name: v.optional(Label),
    url: omittable(Address),
    secret: omittable(Name),
    events: v.optional(Events),
    format: v.optional(v.picklist(webhooks.WEBHOOK_FORMATS)),
    active: v.optional(YesOrNo),
    show_url: ShowUrl,
  }),
  output: v.object({ webhook: WebhookSummary }),
  prepare: async ({ app }, { url }) => {
    if (url !== undefined) await checkDestination(url, app.settings.outbound_allow);
  },
  commit: (context, input) => {
    const { app, repository } = context;
    const old = webhooks.findWebhook(app.db, repository.id, input.webhook);
    const endpoint = webhooks.endpointOf(app, old);
    const { url = endpoint.url, secret = endpoint.secret } = input;
    const { name = old.name, events = old.events, format = old.format, active = old.isActive === 1 } = input;
    const webhook = webhooks.updateWebhook(
      app,
      old,
      // Only whoever gives the address decides, or this would be a way to read one.
      { url, secret, isUrlShown: input.url === undefined ? endpoint.isUrlShown : input.show_url },
      { name, events, format, isActive: active ? 1 : 0 },
    );
    const [moved, rekeyed] = [url !== endpoint.url, secret !== endpoint.secret];
    context.addToAudit({ name, origin: webhook.origin, moved, rekeyed });
    if (active && (moved || rekeyed)) ping(context, webhook);
    return { webhook: summariseWebhook(app.db, webhook) };
  },
});

export const deleteWebhook = repositoryOperation({
  route: "POST /api/repos/webhooks/delete",
  summary: "Delete a webhook, with its deliveries",
  ability: "repository:settings",
  audit: "webhook.deleted",
  input: v.object({ webhook: Positive }),
  output: Nothing,
  commit: ({ app, repository, addToAudit }, { webhook: id }) => {
    const webhook = webhooks.findWebhook(app.db, repository.id, id);
    webhooks.deleteWebhook(app, webhook);
    addToAudit({ name: webhook.name, origin: webhook.origin });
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
    return { webhook: summariseWebhook(app.db, webhook), deliveries: rows.map(summariseDelivery), ...info };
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
    deliveries.insertDelivery(app, deliveries.findDelivery(app.db, found, delivery), undefined, true);
    return {};
  },
});

export const pingWebhook = repositoryOperation({
  route: "POST /api/repos/webhooks/ping",
  summary: "Send a webhook a ping",
  ability: "repository:settings",
  audit: "webhook.pinged",
  input: v.object({ webhook: Positive }),
  output: Nothing,
  commit: (context, { webhook }) => {
    ping(context, webhooks.findWebhook(context.app.db, context.repository.id, webhook));
    return {};
  },
});
