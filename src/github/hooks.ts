import type { JsonObject } from "../common/json.ts";
import type { Repository } from "../forge/repositories.ts";
import type { Delivery, DeliveryResult } from "../notifications/deliveries.ts";
import type { ShownWebhook } from "../operations/notifications/webhook-queries.ts";
import { apiUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";

export const HIDDEN_SECRET = "********";

export function githubHookConfig({ url }: ShownWebhook): Rest<"webhook-config"> {
  return { url, content_type: "json", insecure_ssl: "0", secret: HIDDEN_SECRET };
}

export function githubHook(url: string, repository: Repository, webhook: ShownWebhook): Rest<"hook"> {
  const { id, events, lastResult } = webhook;
  const api = apiUrl(url, repository, `hooks/${id}`);
  return {
    id,
    type: "Repository",
    name: "web",
    active: webhook.isActive === 1,
    events: events.length > 0 ? events : ["*"],
    config: githubHookConfig(webhook),
    last_response: lastResult
      ? { code: lastResult.status, status: wasTaken(lastResult) ? "active" : "failed", message: outcomeOf(lastResult) }
      : { code: null, status: "unused", message: null },
    created_at: githubTime(webhook.createdAt),
    updated_at: githubTime(webhook.updatedAt),
    url: api,
    test_url: `${api}/tests`,
    ping_url: `${api}/pings`,
    deliveries_url: `${api}/deliveries`,
  };
}

export function wasTaken({ status }: Pick<DeliveryResult, "status">): boolean {
  return status !== null && status < 300;
}

function outcomeOf(result: DeliveryResult): string {
  if (result.status === null) return result.response ?? "pending";
  return wasTaken(result) ? "OK" : `Invalid HTTP Response: ${result.status}`;
}

export function githubDeliveryItem(repository: Repository, delivery: Delivery): Rest<"hook-delivery-item"> {
  const { id, guid, event, action } = delivery;
  return {
    id,
    guid,
    event,
    action,
    delivered_at: githubTime(delivery.triedAt ?? delivery.createdAt),
    redelivery: delivery.isRedelivery === 1,
    duration: delivery.milliseconds / 1000,
    status: outcomeOf(delivery),
    status_code: delivery.status ?? 0,
    installation_id: null,
    repository_id: repository.id,
  };
}

/** Of the headers, only those that say what it is are kept. */
export function githubDelivery(repository: Repository, delivery: Delivery): Rest<"hook-delivery"> {
  const headers = {
    "Content-Type": "application/json",
    "X-GitHub-Event": delivery.event,
    "X-GitHub-Delivery": delivery.guid,
  };
  return {
    ...githubDeliveryItem(repository, delivery),
    request: { headers, payload: JSON.parse(delivery.body) as JsonObject },
    response: { headers: null, payload: delivery.status === null ? null : delivery.response },
  };
}
