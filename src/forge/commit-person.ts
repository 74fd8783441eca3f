import { findBot, isBotName } from "../accounts/bots.ts";
import { isoTime } from "../common/time.ts";
import type { Person } from "../git/commits.ts";
import type { App } from "../store/app.ts";

/** How somebody appears in a commit that the server writes for them. */
export function personFor({ db, url, now }: App, name: string): Person {
  const { hostname } = new URL(url);
  // An app works out its own address as GitHub would, and takes a commit with any other for somebody else's edit.
  const bot = isBotName(name) ? findBot(db, name) : undefined;
  const email = bot ? `${bot.id}+${name}@users.noreply.${hostname}` : `${name}@noreply.${hostname}`;
  return { name, email, date: isoTime(now()) };
}
