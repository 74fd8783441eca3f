import type { VNode } from "preact";
import { InboxPage, MailPage, mailChoices } from "../../../views/notifications/inbox.tsx";
import { RulesPage } from "../../../views/notifications/rules.tsx";
import { WatchPage } from "../../../views/notifications/watch.tsx";
import { DeliveriesPage, WebhooksPage } from "../../../views/notifications/webhooks.tsx";
import { showBadge } from "../../operations/notifications/badge.ts";
import * as inbox from "../../operations/notifications/inbox.ts";
import * as rules from "../../operations/notifications/rules.ts";
import { showWatching, watchRepository } from "../../operations/notifications/watching.ts";
import * as webhooks from "../../operations/notifications/webhooks.ts";
import { cachedResponse, redirect } from "../http/responses.ts";
import type { RepositoryPageContext } from "./context.ts";
import { edits, submits } from "./forms.ts";
import { type Page, page, repositoryPage } from "./page.ts";

async function renderWebhooks({ header, call }: RepositoryPageContext, secret?: string): Promise<VNode> {
  return <WebhooksPage header={header} secret={secret} {...(await call(webhooks.listWebhooks))} />;
}

export const NOTIFICATION_PAGES: Page[] = [
  page({
    path: "/inbox",
    render: async ({ query, call }) => {
      const showsAll = query.show === "all";
      return (
        <InboxPage
          showsAll={showsAll}
          {...(await call(inbox.listNotifications, { cursor: query.cursor, unread: !showsAll }))}
        />
      );
    },
    forms: {
      read: submits(inbox.markNotificationsRead),
      async open({ call }, { notification }) {
        const { notifications } = await call(inbox.listNotifications, { cursor: Number(notification) + 1, limit: 1 });
        const opened = notifications.find(({ id }) => id === Number(notification));
        await call(inbox.markNotificationsRead, { notification: Number(notification) });
        // By its path, since a form may not lead to another origin, and the server can have more than one.
        return opened && redirect(opened.url.slice(new URL(opened.url).origin.length));
      },
    },
  }),

  page({
    path: "/settings/notifications",
    render: async ({ call }) => <MailPage {...(await call(inbox.showMailPreferences))} />,
    forms: {
      save: edits(inbox.setMailPreferences, ({ readNow }) => mailChoices(readNow(inbox.showMailPreferences).kinds)),
    },
  }),

  repositoryPage({
    path: "/watch",
    ability: "repository:watch",
    render: async ({ header, call }) => <WatchPage header={header} {...(await call(showWatching))} />,
    forms: { watch: submits(watchRepository) },
  }),

  repositoryPage({
    path: "/notifications",
    ability: "workflow:follow",
    render: async ({ header, call }) => <RulesPage header={header} {...(await call(rules.listNotificationRules))} />,
    forms: { add: submits(rules.addNotificationRule), delete: submits(rules.deleteNotificationRule) },
  }),

  repositoryPage({
    path: "/settings/webhooks",
    ability: "repository:settings",
    render: (context) => renderWebhooks(context),
    forms: {
      create: submits(webhooks.createWebhook, ({ secret }, context) => renderWebhooks(context, secret)),
      delete: submits(webhooks.deleteWebhook),
    },
  }),

  repositoryPage({
    path: "/settings/webhooks/:webhook",
    ability: "repository:settings",
    render: async ({ header, query, call }) => (
      <DeliveriesPage header={header} {...(await call(webhooks.listDeliveries, query))} />
    ),
    forms: {
      update: edits(webhooks.updateWebhook, ({ readNow }) => readNow(webhooks.listDeliveries, { limit: 1 }).webhook),
      redeliver: submits(webhooks.redeliver),
    },
  }),

  // GitHub's address, which READMEs already have. It knows the reader's session, so it works in a private repository.
  page({
    path: "/:owner/:repo/actions/workflows/:workflow/badge.svg",
    render: async ({ request, query, call }) => cachedResponse(request, await call(showBadge, query)),
  }),
];
