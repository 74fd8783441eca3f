import * as v from "valibot";
import { emailOf } from "../../accounts/users.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import * as inbox from "../../notifications/inbox.ts";
import { canSendMail } from "../../outbound/mail.ts";
import { Nothing, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { userOperation } from "../operation.ts";

const NotificationSummary = v.object({
  id: v.number(),
  kind: v.picklist(inbox.KINDS),
  repository: v.string(),
  title: v.string(),
  body: v.string(),
  url: v.string(),
  failed: v.boolean(),
  read: v.boolean(),
  created_at: Time,
});
export type NotificationSummary = v.InferOutput<typeof NotificationSummary>;

export const listNotifications = userOperation({
  route: "GET /api/notifications",
  summary: "Read the caller's inbox, newest first",
  scope: "account:read",
  input: v.object({ unread: v.optional(YesOrNo, false), ...PAGE_FIELDS }),
  output: v.object({ notifications: v.array(NotificationSummary), unread: v.number(), ...PAGE_INFO }),
  read: ({ app, user }, { unread, ...request }) => {
    const { rows, ...info } = inbox.pageOfInbox(app.db, user, unread, request);
    const notifications = rows.map(({ id, kind, title, body, path, repository, isFailure, isRead, createdAt }) => {
      return {
        id,
        kind,
        repository,
        title,
        body,
        url: `${app.url}/${repository}${path}`,
        failed: isFailure === 1,
        read: isRead === 1,
        created_at: isoTime(createdAt),
      };
    });
    return { notifications, unread: inbox.countUnread(app.db, user), ...info };
  },
});

export const markNotificationsRead = userOperation({
  route: "POST /api/notifications/read",
  summary: "Mark a notification as read, and with `older` all those before it too",
  scope: "account:write",
  audit: "notification.read",
  input: v.object({ notification: Positive, older: v.optional(YesOrNo, false) }),
  output: Nothing,
  commit: ({ app, user }, { notification, older }) => {
    inbox.markRead(app.db, user, older ? 0 : notification, notification);
    return {};
  },
});

export const showMailPreferences = userOperation({
  route: "GET /api/notifications/mail",
  summary: "Read which kinds of notification the caller also gets by mail",
  scope: "account:read",
  input: Nothing,
  output: v.object({
    kinds: v.array(v.picklist(inbox.KINDS)),
    address: v.nullable(v.string()),
    available: v.pipe(v.boolean(), v.description("Whether this server can send mail at all.")),
  }),
  read: ({ app, user }) => ({
    kinds: inbox.mailedKinds(app.db, user.id),
    address: emailOf(app.db, user),
    available: canSendMail(app),
  }),
});

export const setMailPreferences = userOperation({
  route: "POST /api/notifications/mail",
  summary: "Turn mail on or off for each kind that is given",
  scope: "account:write",
  audit: "mail_preferences.set",
  input: v.object(v.entriesFromList(inbox.KINDS, v.optional(YesOrNo))),
  output: Nothing,
  commit: ({ app: { db }, user }, wanted) => {
    for (const kind of inbox.KINDS) if (wanted[kind] !== undefined) inbox.setMailed(db, user.id, kind, wanted[kind]);
    return {};
  },
});
