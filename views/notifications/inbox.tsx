import type { VNode } from "preact";
import { KINDS, type Kind } from "../../src/notifications/inbox.ts";
import type { NotificationSummary } from "../../src/operations/notifications/inbox.ts";
import { Card, Empty, NextPage } from "../components/blocks.tsx";
import { ActionButton, Checkbox, Form, Submit } from "../components/form.tsx";
import { Layout } from "../components/layout.tsx";
import { AccountSettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";

const DESCRIPTIONS: Record<Kind, { label: string; one: string; hint: string }> = {
  runs: {
    label: "Runs",
    one: "run",
    hint: "Your own failed runs, those that your rules match, and jobs that name you.",
  },
  gates: { label: "Gates", one: "gate", hint: "A run is waiting for your approval." },
  reviews: {
    label: "Reviews",
    one: "review",
    hint: "Requests for your review, assignments, and what happens where you took part.",
  },
  mentions: { label: "Mentions", one: "mention", hint: "Somebody wrote your @name." },
  watching: { label: "Watching", one: "watching", hint: "What happens in repositories that you maintain or watch." },
};

type InboxProps = { notifications: NotificationSummary[]; unread: number; next: string | null; showsAll: boolean };

export function InboxPage({ notifications, unread, next, showsAll }: InboxProps): VNode {
  const [newest] = notifications;
  return (
    <Layout title="Inbox">
      <div class="heading">
        <div class="actions">
          <h1>Inbox</h1>
          <nav class="segments" aria-label="Show">
            <a href="/inbox" aria-current={!showsAll || undefined}>
              Unread
            </a>
            <a href="/inbox?show=all" aria-current={showsAll || undefined}>
              All
            </a>
          </nav>
        </div>
        <div class="actions">
          {newest && unread > 0 && (
            <ActionButton name="read" values={{ notification: newest.id, older: "true" }}>
              Mark all as read
            </ActionButton>
          )}
          <a class="button" href="/settings/notifications">
            Mail settings
          </a>
        </div>
      </div>
      {newest ? (
        <ul class="card rows inbox">
          {notifications.map((notification) => (
            <Entry key={notification.id} notification={notification} />
          ))}
        </ul>
      ) : (
        <Empty title={showsAll ? "Nothing yet" : "Nothing unread"} guide="notifications">
          <p>
            Reviews, mentions, gates and your own failed runs arrive here. To hear of other runs, choose Notify me on a
            repository's Workflows tab.
          </p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </Layout>
  );
}

function Entry({ notification }: { notification: NotificationSummary }): VNode {
  const { id, kind, repository, title, body, failed, read, created_at } = notification;
  const values = { notification: id };
  return (
    <li>
      <div class="grow">
        <Form name="open" values={values}>
          <button type="submit" class={read ? "link" : "link title"}>
            {title}
          </button>
        </Form>
        <div class="muted clip">{body}</div>
        <div class="meta">
          <span class={failed ? "badge error" : "badge"}>{failed ? "failure" : DESCRIPTIONS[kind].one}</span>
          <span>{repository}</span>
          <When time={created_at} />
        </div>
      </div>
      {!read && (
        <ActionButton name="read" values={values}>
          Done
        </ActionButton>
      )}
    </li>
  );
}

type MailProps = { kinds: Kind[]; address: string | null; available: boolean };

export function mailChoices(mailed: readonly string[]): Record<string, boolean> {
  return Object.fromEntries(KINDS.map((kind) => [kind, mailed.includes(kind)]));
}

export function MailPage({ kinds, address, available }: MailProps): VNode {
  return (
    <AccountSettingsLayout section="Notifications">
      {!available && <p class="notice">This server cannot send mail yet. An operator can set smtp_url.</p>}
      {available && !address && (
        <p class="notice">
          You have no mail address. <a href="/settings">Add one</a>
        </p>
      )}
      <Card title={address ? `Mail to ${address}` : "Mail"}>
        <Form name="save" saved={mailChoices(kinds)} class="fields">
          <p class="muted">
            Everything goes to your <a href="/inbox">inbox</a>. Choose what is mailed as well.
          </p>
          {KINDS.map((kind) => (
            <Checkbox
              key={kind}
              name={kind}
              label={DESCRIPTIONS[kind].label}
              hint={DESCRIPTIONS[kind].hint}
              checked={kinds.includes(kind)}
            />
          ))}
          <Submit>Save</Submit>
        </Form>
      </Card>
    </AccountSettingsLayout>
  );
}
