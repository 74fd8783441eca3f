// A registration token adds runners to one pool, and can do nothing else. Each gets a credential of its own.
import { randomBytes } from "node:crypto";
import { refuse } from "../common/refusal.ts";
import { type Enrolment, REGISTRATION_TOKEN_PREFIX, type Registration } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { newCredential } from "../store/key.ts";
import { selectIn } from "../store/query.ts";
import type { Pool } from "./pools.ts";
import { chooseQueue, type Queue } from "./queues.ts";
import {
  authenticateRunner,
  createRunner,
  type Runner,
  recordProfile,
  runnerNamed,
  runnerWithToken,
  SEEN_RESOLUTION,
} from "./runners.ts";

export type RegistrationToken = {
  id: number;
  name: string;
  pool: string;
  createdAt: number;
  firstUsedAt: number | null;
  lastUsedAt: number | null;
  revokedAt: number | null;
};

const SELECT_TOKENS = `
  SELECT tokens.id, tokens.name, pools.name AS pool, tokens.createdAt, firstUsedAt, lastUsedAt, revokedAt
  FROM registration_tokens AS tokens JOIN pools ON pools.id = poolId`;

export function createRegistrationToken(app: App, pool: Pool, name: string): { id: number; token: string } {
  const token = newCredential(REGISTRATION_TOKEN_PREFIX);
  const row = { poolId: pool.id, name, digest: app.key.digest("registration", token), createdAt: app.now() };
  return { id: app.db.insert("registration_tokens", row), token };
}

/** Of all these pools, newest first. */
export function listRegistrationTokens(db: Db, poolIds: number[]): RegistrationToken[] {
  return selectIn(db, SELECT_TOKENS, "poolId", poolIds, "ORDER BY tokens.id DESC");
}

/** No more runners join with it. Those that have joined go on. */
export function revokeRegistrationToken(app: App, pool: Pool, id: number): void {
  const sql =
    "UPDATE registration_tokens SET revokedAt = coalesce(revokedAt, $now) WHERE id = $id AND poolId = $poolId";
  if (app.db.run(sql, { id, poolId: pool.id, now: app.now() }) === 0) {
    refuse("not_found", "The pool has no such token.");
  }
}

export function useRegistrationToken(app: App, secret: string): RegistrationToken {
  const digest = app.key.digest("registration", secret);
  const token = app.db.get<RegistrationToken>(`${SELECT_TOKENS} WHERE digest = $digest`, { digest });
  if (!token) refuse("unauthenticated", "The server knows no such registration token.");
  if (token.revokedAt !== null) refuse("unauthenticated", "This registration token has been revoked. Ask for another.");
  const now = app.now();
  if (now - (token.lastUsedAt ?? 0) >= SEEN_RESOLUTION) {
    app.db.update("registration_tokens", { id: token.id }, { firstUsedAt: token.firstUsedAt ?? now, lastUsedAt: now });
  }
  return token;
}

export function enrol(app: App, token: RegistrationToken, { name, queue, nonce, ...profile }: Enrolment): Registration {
  const credential = `rvr_${app.key.digest("enrolment", `${token.id} ${nonce}`)}`;
  return app.db.transaction(() => {
    const runner =
      runnerWithToken(app, credential) ?? admit(app, token, chooseQueue(app.db, token.pool, queue), name, credential);
    recordProfile(app, runner, profile);
    return { name: runner.name, token: credential };
  });
}

/** A name that is taken gets a suffix: machines from one image share a host name, and none may displace another. */
export function admit(app: App, token: RegistrationToken, queue: Queue, name: string, credential: string): Runner {
  const freeName = runnerNamed(app.db, name) ? `${name.slice(0, 90)}-${randomBytes(4).toString("hex")}` : name;
  const runner = authenticateRunner(app, createRunner(app, freeName, queue.id, credential));
  app.db.update("runners", { id: runner.id }, { registrationTokenId: token.id });
  return runner;
}
