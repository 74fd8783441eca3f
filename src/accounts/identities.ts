// Which user a single sign-on identity stands for. Never decided by name or mail address: people can change those.
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { Identity } from "../outbound/openid.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type Account, accountById, createAccount, findAccount } from "./accounts.ts";
import { hasPassword } from "./passwords.ts";
import { setEmail } from "./users.ts";

const HOW_TO_CONNECT = "sign in another way and connect the two under Settings.";

function holderOf(db: Db, { issuer, subject }: Identity): Account | undefined {
  const sql = "SELECT userId FROM identities WHERE issuer = $issuer AND subject = $subject";
  return accountById(db, db.column<number>(sql, { issuer, subject })[0] ?? 0);
}

export function userForIdentity(app: App, identity: Identity): Account {
  const known = holderOf(app.db, identity);
  if (known) return known;
  if (!app.settings.sso_creates_users) {
    refuse("forbidden", `No user here has that identity. Ask for an invitation, or ${HOW_TO_CONNECT}`);
  }
  const name = nameFor(identity);
  if (findAccount(app.db, name)) {
    refuse("conflict", `The name ${quote(name)} is taken. If it is yours, ${HOW_TO_CONNECT}`);
  }
  return app.db.transaction(() => {
    const user = createAccount(app, name, "user");
    setEmail(app.db, user, identity.email ?? null);
    connectIdentity(app.db, user, identity);
    return user;
  });
}

function nameFor({ username, email, subject }: Identity): string {
  const [local = ""] = (username ?? email ?? subject).split("@");
  const unaccented = local.normalize("NFKD").replace(/\p{M}/gu, "");
  return unaccented
    .replace(/^[^a-z\d]+/i, "")
    .replace(/[^\w-]+/g, "-")
    .slice(0, 39);
}

export function connectIdentity(db: Db, user: Account, identity: Identity): void {
  const holder = holderOf(db, identity);
  if (holder && holder.id !== user.id) refuse("conflict", "That identity is connected to another user.");
  const { issuer, subject } = identity;
  const sql = "REPLACE INTO identities (issuer, subject, userId) VALUES ($issuer, $subject, $id)";
  db.run(sql, { issuer, subject, id: user.id });
}

export function hasIdentity(db: Db, { id }: Account): boolean {
  return db.get("SELECT 1 FROM identities WHERE userId = $id", { id }) !== undefined;
}

export function disconnectIdentity(db: Db, user: Account): void {
  if (!hasPassword(db, user)) refuse("conflict", "Set a password first, or you would have no way to sign in.");
  db.run("DELETE FROM identities WHERE userId = $id", { id: user.id });
}
