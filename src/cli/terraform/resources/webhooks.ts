import type { WebhookSummary } from "../../../operations/notifications/webhook-shapes.ts";
import { flag, REPOSITORY, type Resource, resource } from "../resource.ts";
import { checkTwins, versionOfTwin, writeOnlyTwin } from "./write-only.ts";

const WEBHOOKS = "/api/repos/webhooks";

type Saved = { webhook: WebhookSummary };

export const WEBHOOK: Resource = resource({
  description: "A webhook of a repository.",
  scopes: "`administration:write`",
  ids: ["{repository}:{webhook_id}"],
  attributes: {
    repository: REPOSITORY,
    url: { type: "string", isRequired: true, isSensitive: true, description: "Where events are sent." },
    name: { type: "string", default: "", description: "Tells it from the repository's others." },
    events: { type: "set", default: [], description: "The events that it gets. With none, all." },
    format: { type: "string", default: "json", description: "`json` or `slack`." },
    active: flag("Whether it is sent anything.", true),
    secret: {
      type: "string",
      isSensitive: true,
      description: "What deliveries are signed with. Without one, the server makes one up.",
    },
    secret_wo: writeOnlyTwin("secret"),
    secret_wo_version: versionOfTwin("secret"),
    webhook_id: { type: "number", computed: "once", description: "Its number." },
    updated_at: {
      type: "string",
      computed: "always",
      description:
        "The address and secret cannot be read back. If somebody else changes the webhook, this shows it, and the plan sets them again.",
    },
  },
  validate: (config) => checkTwins(config, "secret"),
  async read(api, { repository, webhook_id, updated_at }) {
    const { webhooks } = await api.repository(repository).get<{ webhooks: WebhookSummary[] }>(WEBHOOKS);
    const found = webhooks.find(({ id }) => id === webhook_id);
    if (!found || found.updated_at === updated_at) return found;
    return { ...found, url: "", secret: null, secret_wo_version: null };
  },
  async update(api, wanted, prior) {
    const { repository, url, name, events, format, active, webhook_id: id } = wanted;
    const fields = { url, name, events, format, active, secret: wanted.secret ?? wanted.secret_wo ?? undefined };
    const client = api.repository(repository);
    const { webhook } = await (prior
      ? client.post<Saved>(`${WEBHOOKS}/update`, { ...fields, webhook: id })
      : client.post<Saved>(WEBHOOKS, fields));
    return { webhook_id: webhook.id, updated_at: webhook.updated_at };
  },
  delete: (api, { repository, webhook_id }) =>
    api.repository(repository).post(`${WEBHOOKS}/delete`, { webhook: webhook_id }),
});
