// Webhooks and their deliveries as records, for GitHub's API.
import * as v from "valibot";
import { type DeliveryResult, findDelivery, lastResultsOf, pageOfDeliveries } from "../../notifications/deliveries.ts";
import { endpointOf, findWebhook, listWebhooks, type Webhook } from "../../notifications/webhooks.ts";
import type { App } from "../../store/app.ts";
import { Nothing, omittable, PAGE_FIELDS, PathId } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";

/** `url` is only the origin, unless whoever gave the address asked to be shown it. */
export type ShownWebhook = Omit<Webhook, "sealed"> & { url: string; lastResult?: DeliveryResult };

function show(app: App, webhooks: Webhook[]): ShownWebhook[] {
  const results = lastResultsOf(
    app.db,
    webhooks.map(({ id }) => id),
  );
  return webhooks.map(({ sealed, ...webhook }) => {
    const { url, isUrlShown } = endpointOf(app, { ...webhook, sealed });
    return { ...webhook, url: isUrlShown ? url : webhook.origin, lastResult: results.get(webhook.id) };
  });
}

export const queryWebhooks = repositoryQuery({
  ability: "repository:settings",
  input: Nothing,
  read: ({ app, repository }) => show(app, listWebhooks(app.db, repository.id)),
});

export const queryWebhook = repositoryQuery({
  ability: "repository:settings",
  input: v.object({ webhook: PathId }),
  read: ({ app, repository }, { webhook }) =>
    show(app, [findWebhook(app.db, repository.id, webhook)])[0] as ShownWebhook,
});

/** Those that have been tried. */
export const queryDeliveries = repositoryQuery({
  ability: "repository:settings",
  input: v.object({ webhook: PathId, status: omittable(v.picklist(["success", "failure"])), ...PAGE_FIELDS }),
  read: ({ app: { db }, repository }, { webhook, status, ...request }) => {
    const outcome = { wasTried: true, wasTaken: status && status === "success" };
    return pageOfDeliveries(db, findWebhook(db, repository.id, webhook), request, outcome);
  },
});

export const queryDelivery = repositoryQuery({
  ability: "repository:settings",
  input: v.object({ webhook: PathId, delivery: PathId }),
  read: ({ app: { db }, repository }, { webhook, delivery }) =>
    findDelivery(db, findWebhook(db, repository.id, webhook), delivery),
});
