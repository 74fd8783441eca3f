import { enabledUser } from "../accounts/accounts.ts";
import { emailOf } from "../accounts/users.ts";
import { logFault } from "../common/log.ts";
import { messageOf } from "../common/refusal.ts";
import { repositoryById } from "../forge/repositories.ts";
import { canSendMail, type Mail, sendMail } from "../outbound/mail.ts";
import type { App } from "../store/app.ts";
import { type DeliveryQueue, nextTry } from "./delivery-worker.ts";
import { mailedKinds, mayHear, type Notification } from "./inbox.ts";

function firstDue({ db, now }: App): Notification | undefined {
  return db.get("SELECT * FROM notifications WHERE mailDueAt <= $now ORDER BY mailDueAt LIMIT 1", { now: now() });
}

/** Nothing, if it should no longer be sent. */
function compose(app: App, { userId, repositoryId, kind, title, body, path }: Notification): Mail | undefined {
  const { db, url } = app;
  const user = enabledUser(db, userId);
  const repository = repositoryById(db, repositoryId);
  const to = user && emailOf(db, user);
  if (!to || !repository || !mayHear(db, userId, repository)) return undefined;
  if (!canSendMail(app) || !mailedKinds(db, userId).includes(kind)) return undefined;
  const footer = `-- \nYou asked for mail about ${kind}. Change that at ${url}/settings/notifications`;
  const paragraphs = [title, body, `${url}/${repository.fullName}${path}`, footer];
  return { to, subject: `[${repository.fullName}] ${title}`, text: paragraphs.filter(Boolean).join("\n\n") };
}

/** There is one mail server, and so one destination. */
export const MAIL_QUEUE: DeliveryQueue = {
  name: "mail",
  destinationsDue: (app) => (firstDue(app) ? [0] : []),
  async sendNext(app) {
    const notification = firstDue(app);
    if (!notification) return false;
    const { id } = notification;
    const mail = compose(app, notification);
    const mailTries = notification.mailTries + 1;
    let mailDueAt: number | null = null;
    try {
      if (mail) await sendMail(app, mail);
    } catch (error) {
      logFault(`mailing notification ${id}, try ${mailTries}`, messageOf(error));
      const isFinal = ((error as { responseCode?: number }).responseCode ?? 0) >= 500;
      mailDueAt = isFinal ? null : nextTry(mailTries, app.now());
    }
    app.db.update("notifications", { id }, { mailDueAt, mailTries });
    return true;
  },
};
