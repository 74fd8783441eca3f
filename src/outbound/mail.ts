import { SECOND } from "../common/time.ts";

/** An App is one of these. */
export type MailOrigin = { url: string; settings: { smtp_url?: string; mail_from?: string } };
export type Mail = { to: string; subject: string; text: string };

const TIMEOUT = 15 * SECOND;

export function canSendMail({ settings }: MailOrigin): boolean {
  return settings.smtp_url !== undefined;
}

/** Resolves once the operator's mail server has taken the message. Ask `canSendMail` first. */
export async function sendMail({ url, settings }: MailOrigin, { to, subject, text }: Mail): Promise<void> {
  const { createTransport } = await import("nodemailer");
  const timeouts = { connectionTimeout: TIMEOUT, greetingTimeout: TIMEOUT, socketTimeout: TIMEOUT };
  await createTransport({ url: settings.smtp_url, ...timeouts }).sendMail({
    from: settings.mail_from ?? `reviewos@${new URL(url).hostname}`,
    // As an object, so that a comma in it cannot add a recipient.
    to: { name: "", address: to },
    subject,
    text,
  });
}
