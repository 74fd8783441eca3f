import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { WEBHOOK_EVENTS } from "../../src/notifications/webhook-events.ts";
import type { DeliverySummary, WebhookSummary } from "../../src/operations/notifications/webhook-shapes.ts";
import { Card, Code, Credential, NextPage } from "../components/blocks.tsx";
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

function NameField({ name }: { name?: string }): VNode {
  return (
    <Field
      label="Name"
      name="name"
      value={name}
      autocomplete="off"
      hint="What it is for. The address is not shown again, beyond its host."
    />
  );
}

function titleOf({ id, name }: WebhookSummary): string {
  return name || `Webhook ${id}`;
}

function LastResult({ last_result: last }: WebhookSummary): VNode {
  if (!last) return <div class="meta">Nothing has been sent lately.</div>;
  const answer = last.status === null ? `got no answer: ${last.error}` : `was answered ${last.status}`;
  return (
    <div class="meta">
      <span>
        Last delivery ({last.event}) {answer}
      </span>
      <When time={last.created_at} />
      {last.will_retry && <span>to be tried again</span>}
    </div>
  );
}

function WebhookRow({ webhook, header }: { webhook: WebhookSummary; header: RepositoryHeader }): VNode {
  const { id, origin, events, format, active, last_result: last } = webhook;
  const path = `${header.path}/settings/webhooks/${id}`;
  const ending = last?.succeeded ? "succeeded" : "failed";
  return (
    <li class="wraps">
      <StateIcon state={last ? ending : "queued"} />
      <div class="grow">
        <a class="title" href={path}>
          {titleOf(webhook)}
        </a>{" "}
        <span class="badge">{format}</span> {!active && <span class="badge warning">paused</span>}
        <div class="meta">
          <span>{origin}</span>
          <span>{events.join(", ") || "every event"}</span>
        </div>
        <LastResult {...webhook} />
      </div>
      <div class="actions">
        <a class="button" href={path} aria-label={`Edit ${titleOf(webhook)}`}>
          Edit
        </a>
        <ActionButton
          name="delete"
          confirm={`Delete ${titleOf(webhook)}? Its secret and its deliveries go too, including those not yet sent.`}
          values={{ webhook: id }}
          tone="danger"
        >
          Delete
        </ActionButton>
      </div>
    </li>
  );
}

type WebhooksProps = { header: RepositoryHeader; webhooks: WebhookSummary[]; secret?: string };

export function WebhooksPage({ header, webhooks, secret }: WebhooksProps): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Webhooks">
      {secret && (
        <div class="notice success">
          Its deliveries are signed with this. Copy it now: it is not shown again.
          <Credential>{secret}</Credential>
        </div>
      )}
      {webhooks.length > 0 && (
        <ul class="card rows test-rows">
          {webhooks.map((webhook) => (
            <WebhookRow key={webhook.id} webhook={webhook} header={header} />
          ))}
        </ul>
      )}
      <Card title="Add a webhook">
        <Form name="create" class="fields">
          <NameField />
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
      <Card title={titleOf(webhook)}>
        <Form
          name="update"
          saved={{ name: webhook.name, format: webhook.format, events: webhook.events, active: webhook.active }}
          class="fields"
        >
          <NameField name={webhook.name} />
          <Field
            label="New address"
            name="url"
            type="url"
            autocomplete="off"
            hint={`Leave it blank to keep the one at ${webhook.origin}.`}
          />
          <Select label="Body" name="format" options={FORMATS} value={webhook.format} />
          <EventsField events={webhook.events} />
          <Field
            label="New secret"
            name="secret"
            type="password"
            autocomplete="new-password"
            hint="Leave it blank to keep the present one."
          />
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
