import { refuse } from "../common/refusal.ts";
import { DAY } from "../common/time.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { newCredential } from "../store/key.ts";
import { type Account, enabledUser } from "./accounts.ts";
import type { Actor } from "./actor.ts";
import { installationActor } from "./apps/installation-tokens.ts";
import { authenticateApp, isJwt } from "./apps/jwt.ts";
import type { Scopes } from "./scopes.ts";

type TokenRow = {
  id: number;
  name: string;
  userId: number | null;
  jobId: number | null;
  repositoryId: number | null;
  scopes: string;
  installationId: number | null;
  ceiling: string | null;
  createdAt: number;
  expiresAt: number | null;
};

export type Token = Omit<TokenRow, "scopes"> & { scopes: Scopes };
export type NewToken = { name: string; scopes: Scopes; repositoryId?: number; days?: number };

/** Returns the token itself, which is not stored and cannot be shown again. */
export function createToken(app: App, user: Account, { name, scopes, repositoryId, days }: NewToken): string {
  const expiresAt = days === undefined ? null : app.now() + days * DAY;
  return store(app, newCredential("rvo"), scopes, { name, userId: user.id, repositoryId, expiresAt });
}

export function createJobToken(app: App, jobId: number, repositoryId: number, scopes: Scopes): string {
  return store(app, newCredential("rvj"), scopes, { name: `job ${jobId}`, jobId, repositoryId });
}

function store(app: App, token: string, scopes: Scopes, row: Partial<TokenRow>): string {
  const digest = app.key.digest("token", token);
  app.db.insert("tokens", { ...row, digest, scopes: JSON.stringify(scopes), createdAt: app.now() });
  return token;
}

export function authenticateToken(app: App, secret: string): Actor {
  if (isJwt(secret)) return authenticateApp(app, secret);
  const digest = app.key.digest("token", secret);
  const row = app.db.get<TokenRow>("SELECT * FROM tokens WHERE digest = $digest", { digest });
  if (!row) refuse("unauthenticated", "The token is not valid. It may have been revoked, or its job may have ended.");
  if (row.expiresAt !== null && row.expiresAt <= app.now()) {
    const advice = row.installationId ? "An app's lasts an hour." : `Create another at ${app.url}/settings/tokens.`;
    refuse("unauthenticated", `The token has expired. ${advice}`);
  }
  if (row.installationId) return installationActor(app.db, row.id, row.installationId, JSON.parse(row.ceiling ?? ""));

  const token = { id: row.id, scopes: JSON.parse(row.scopes), repositoryId: row.repositoryId };
  if (row.jobId !== null) return { kind: "job", jobId: row.jobId, token };
  const user = enabledUser(app.db, row.userId) ?? refuse("unauthenticated", "The token's user has been disabled.");
  return { kind: "user", user, token };
}

export function listTokens(db: Db, user: Account): Token[] {
  const rows = db.all<TokenRow>("SELECT * FROM tokens WHERE userId = $id ORDER BY id DESC", { id: user.id });
  return rows.map((row) => ({ ...row, scopes: JSON.parse(row.scopes) }));
}

export function revokeToken(db: Db, user: Account, id: number): void {
  const removed = db.run("DELETE FROM tokens WHERE id = $id AND userId = $userId", { id, userId: user.id });
  if (removed === 0) refuse("not_found", "You have no such token.");
}

export function revokeJobToken(db: Db, jobId: number): void {
  db.run("DELETE FROM tokens WHERE jobId = $jobId", { jobId });
}

export function tokenName(db: Db, id: number | undefined): string | undefined {
  return db.column<string>("SELECT name FROM tokens WHERE id = $id", { id })[0];
}
