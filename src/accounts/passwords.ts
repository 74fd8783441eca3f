import { refuse } from "../common/refusal.ts";
import type { Db } from "../store/database.ts";
import { type Account, findAccount } from "./accounts.ts";

const SHORTEST_PASSWORD = 10;

export async function setPassword(db: Db, user: Account, password: string): Promise<void> {
  if (password.length < SHORTEST_PASSWORD)
    refuse("invalid", `A password needs ${SHORTEST_PASSWORD} characters or more.`);
  db.update("accounts", { id: user.id }, { passwordHash: await Bun.password.hash(password) });
}

export function hasPassword(db: Db, user: Account): boolean {
  return hashOf(db, user) !== undefined;
}

export async function checkPassword(db: Db, name: string, password: string): Promise<Account | undefined> {
  const user = findAccount(db, name);
  const hash = user && hashOf(db, user);
  if (hash) return (await Bun.password.verify(password, hash)) ? user : undefined;
  // The same work either way, so that the time taken does not say which names exist.
  await Bun.password.hash("no such user");
  return undefined;
}

function hashOf(db: Db, { id }: Account): string | undefined {
  return db.column<string | null>("SELECT passwordHash FROM accounts WHERE id = $id", { id })[0] ?? undefined;
}
