import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { WEBHOOK_EVENTS } from "../../src/notifications/webhooks.ts";
import type { DeliverySummary, WebhookSummary } from "../../src/operations/notifications/webhooks.ts";
import { Card, Code, NextPage } from "../components/blocks.tsx";
import { ActionButton, Checkbox, Field, Form, Select, Submit } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import { StateIcon } from "../components/state.tsx";
import { When } from "../components/time.tsx";
import type { RepositoryHeader } from "../viewer.ts";

const FORMATS = [
  { value: "json", label: "JSON" },
  { value: "slack", label: "A message for Slack or Mattermost" },
];

function EventsField({ events = [] }: { events?: string[] }): VNode {
  const hint = `With commas between, or none for all: ${WEBHOOK_EVENTS.join(", ")}. Add an action to narrow one, as in run:transitioned.failed.`;
  return <Field label="Events" name="events" value={events.join(", ")} hint={hint} />;
}

type WebhooksProps = { header: RepositoryHeader; webhooks: WebhookSummary[]; secret?: string };

export function WebhooksPage({ header, webhooks, secret }: WebhooksProps): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Webhooks">
      {secret && (
        <p class="notice">
          Its deliveries are signed with <code>{secret}</code>. Copy that now: it is not shown again.
        </p>
      )}
      {webhooks.length > 0 && (
        <ul class="card rows">
          {webhooks.map(({ id, origin, events, format, active }) => (
            <li key={id}>
              <div class="grow">
                <a class="title" href={`${header.path}/settings/webhooks/${id}`}>
                  {origin}
                </a>
                <div class="meta">{events.join(", ") || "every event"}</div>
              </div>
              <span class="badge">{format}</span>
              {!active && <span class="badge warning">paused</span>}
              <ActionButton
                name="delete"
                confirm={`Delete this webhook? Its secret and its deliveries go too, including those not yet sent.`}
                values={{ webhook: id }}
                tone="danger"
              >
                Delete
              </ActionButton>
            </li>
          ))}
        </ul>
      )}
      <Card title="Add a webhook">
        <Form name="create" class="fields">
          <Field label="Address" name="url" type="url" placeholder="https://example.com/hook" required />
          <Select label="Body" name="format" options={FORMATS} />
          <EventsField />
          <Field
            label="Secret"
            name="secret"
            type="password"
            autocomplete="new-password"
            hint="Leave it blank to have one made."
          />
          <Submit>Add the webhook</Submit>
        </Form>
      </Card>
    </RepositorySettingsLayout>
  );
}

type DeliveriesProps = {
  header: RepositoryHeader;
  webhook: WebhookSummary;
  deliveries: DeliverySummary[];
  next: string | null;
};

export function DeliveriesPage({ header, webhook, deliveries, next }: DeliveriesProps): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Webhooks">
      <Card title={webhook.origin}>
        <Form name="update" class="fields">
          <EventsField events={webhook.events} />
          <Checkbox
            label="Active"
            name="active"
            checked={webhook.active}
            hint="What happens while it is paused is not sent later."
          />
          <Submit>Save</Submit>
        </Form>
      </Card>
      <Card title="Deliveries">
        {deliveries.length === 0 && <p class="muted figure-note">None lately. One appears with the next event.</p>}
        <ul class="rows test-rows">
          {deliveries.map((delivery) => (
            <Delivery key={delivery.id} delivery={delivery} />
          ))}
        </ul>
      </Card>
      <NextPage cursor={next} />
    </RepositorySettingsLayout>
  );
}

function Delivery({ delivery }: { delivery: DeliverySummary }): VNode {
  const { id, guid, event, action, state, tries, status, response, next_try_at } = delivery;
  return (
    <li>
      <StateIcon state={state} />
      <div class="grow">
        <span class="title">{action ? `${event}.${action}` : event}</span>
        <div class="meta">
          <When time={delivery.created_at} />
          {tries > 0 && <span>{status ? `answered ${status}` : response}</span>}
          {tries > 1 && <span>{count(tries, "try", "tries")}</span>}
          {next_try_at && tries > 0 && <span>to be tried again</span>}
        </div>
        <details class="folded">
          <summary>Request and response</summary>
          <small>{guid}</small>
          <Code>{JSON.stringify(JSON.parse(delivery.body), null, 2)}</Code>
          {response && <Code>{response}</Code>}
        </details>
      </div>
      <ActionButton name="redeliver" values={{ delivery: id }}>
        Redeliver
      </ActionButton>
    </li>
  );
}
