import * as v from "valibot";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import {
  githubDelivery,
  githubDeliveryItem,
  githubHook,
  githubHookConfig,
  HIDDEN_SECRET,
} from "../../../github/hooks.ts";
import type { Rest } from "../../../github/types.ts";
import { WEBHOOK_EVENTS } from "../../../notifications/webhook-events.ts";
import { objectOnly } from "../../../operations/fields.ts";
import * as queries from "../../../operations/notifications/webhook-queries.ts";
import * as webhooks from "../../../operations/notifications/webhooks.ts";
import { conflictAs, created, type Endpoints, type GitHubContext, refusing, requiring } from "../context.ts";
import { pageOf, wholeListResponse } from "../pagination.ts";

const HOOK = "/hooks/{webhook}";

const Config = objectOnly({
  url: v.optional(v.string()),
  secret: v.nullish(v.string()),
  content_type: v.nullish(v.literal("json", `must be "json", the one form in which this server sends`)),
  insecure_ssl: v.nullish(v.picklist(["0", 0], `must be "0": certificates are always checked`)),
});

const Events = v.optional(v.array(v.string()));
const Changes = v.object({ config: v.optional(Config), events: Events, add_events: Events, remove_events: Events });

export const HOOK_ENDPOINTS: Endpoints = {
  "GET /hooks": async (context) => {
    const all = await context.call(queries.queryWebhooks, {});
    return wholeListResponse(context, all, (webhook) => githubHook(context.app.url, context.repository, webhook));
  },
  "POST /hooks": refusing(
    { name: ["web"] },
    requiring("repository:settings", async (context) => {
      const { config, events = ["push"] } = validate(Changes, context.body);
      const fields = { ...endpointFields(config), events: eventList(events), active: context.body.active };
      const { webhook } = await context.forward(webhooks.createWebhook, fields).catch(conflictAs(422));
      return created(await show(context, { webhook: webhook.id }));
    }),
  ),
  [`GET ${HOOK}`]: (context) => show(context),
  [`PATCH ${HOOK}`]: async (context) => {
    const { forward, params, body } = context;
    const old = await forward(queries.queryWebhook, params);
    const { config, events: replaced, add_events: added = [], remove_events: removed = [] } = validate(Changes, body);
    const start = replaced ?? (old.events.length > 0 ? old.events : ["*"]);
    const spelt = start.includes("*") && removed.length > 0 ? WEBHOOK_EVENTS : start;
    const events = eventList([...new Set([...spelt, ...added])].filter((event) => !removed.includes(event)));
    await forward(webhooks.updateWebhook, { ...params, ...endpointFields(config, old), events, active: body.active });
    return show(context);
  },
  [`DELETE ${HOOK}`]: async ({ forward, params }) => void (await forward(webhooks.deleteWebhook, params)),
  [`GET ${HOOK}/config`]: async ({ forward, params }) => githubHookConfig(await forward(queries.queryWebhook, params)),
  [`PATCH ${HOOK}/config`]: async ({ forward, params, body }) => {
    const old = await forward(queries.queryWebhook, params);
    await forward(webhooks.updateWebhook, { ...params, ...endpointFields(validate(Config, body), old) });
    return githubHookConfig(await forward(queries.queryWebhook, params));
  },
  [`POST ${HOOK}/pings`]: async ({ forward, params }) => void (await forward(webhooks.pingWebhook, params)),

  [`GET ${HOOK}/deliveries`]: async (context) => {
    const { app, repository, url, forward, params, query } = context;
    const { rows, next } = await forward(queries.queryDeliveries, {
      ...query,
      ...params,
      limit: pageOf(context).limit,
    });
    const link = next && `<${app.url}${url.pathname}?${new URLSearchParams({ ...query, cursor: next })}>; rel="next"`;
    return Response.json(
      rows.map((delivery) => githubDeliveryItem(repository, delivery)),
      { headers: link ? { link } : {} },
    );
  },
  [`GET ${HOOK}/deliveries/{delivery}`]: async ({ repository, forward, params }) => {
    return githubDelivery(repository, await forward(queries.queryDelivery, params));
  },
  [`POST ${HOOK}/deliveries/{delivery}/attempts`]: async ({ forward, params }) => {
    await forward(webhooks.redeliver, params);
    return Response.json({}, { status: 202 });
  },
};

async function show(
  { app, repository, forward, params }: GitHubContext,
  named: object = params,
): Promise<Rest<"hook">> {
  return githubHook(app.url, repository, await forward(queries.queryWebhook, named));
}

/** A client may send back what it was shown, which stands for the address and secret that the hook has. */
function endpointFields({ url, secret }: v.InferOutput<typeof Config> = {}, old?: queries.ShownWebhook): object {
  return {
    url: url === old?.url ? undefined : url,
    secret: secret && secret !== HIDDEN_SECRET ? secret : undefined,
    show_url: true,
  };
}

/** Our empty list is GitHub's `*`. */
function eventList(events: string[]): string[] {
  if (events.length === 0) refuse("invalid", "events: must name at least one. To stop a hook, set active to false.");
  return events.includes("*") ? [] : events;
}
