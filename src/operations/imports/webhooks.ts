import { allOf } from "../../common/words.ts";
import type { Webhook } from "../../imports/github/records.ts";
import type { ImportContext } from "../../imports/github/store/import-context.ts";
import { WEBHOOK_EVENTS } from "../../notifications/webhook-events.ts";
import { insertWebhook } from "../../notifications/webhooks.ts";
import { newCredential } from "../../store/key.ts";

/** Switched off, because its receiver is still hearing from GitHub. */
export function storeWebhook(importing: ImportContext, { id, url, events: theirs }: Webhook): void {
  if (importing.has("webhook", id)) return;
  const events = WEBHOOK_EVENTS.filter((event) => theirs.includes(event));
  const lost = theirs.filter((event) => event !== "*" && !events.some((ours) => ours === event));
  const secret = newCredential("rvw");
  const options = { name: "", events: theirs.includes("*") ? [] : events, format: "json", isActive: 0 } as const;
  const webhook = insertWebhook(importing.app, importing.repository.id, { url, secret }, options);
  importing.record("webhook", id, webhook.id);

  const check = lost.length > 0 ? ` Choose its events first: ${allOf(lost)} will not be sent.` : "";
  importing.note(
    `The webhook to ${webhook.origin} is off. Give its receiver the secret ${secret} and switch it on.${check}`,
  );
}
