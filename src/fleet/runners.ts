import { refuse } from "../common/refusal.ts";
import { MINUTE } from "../common/time.ts";
import { quote } from "../common/words.ts";
import type { RunnerProfile } from "../protocol/messages.ts";
import { type App, announce } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import { newCredential } from "../store/key.ts";

export type Runner = {
  id: number;
  name: string;
  registrationTokenId: number | null;
  reservedJobId: number | null;
  createdAt: number;
  connectedAt: number | null;
  lastSeenAt: number | null;
  disabledAt: number | null;
  stopRequestedAt: number | null;
  drainingAt: number | null;
  leftAt: number | null;
  /** Absent until the runner has connected once. */
  profile?: RunnerProfile;
  queueId: number | null;
  pool: string | null;
  poolId: number | null;
  requiresSignatures: Bit | null;
  queue: string | null;
  pausedReason: string | null;
  /** The repositories that its pool serves. Empty means all of them. */
  repositoryIds: number[];
};

type RunnerRow = Omit<Runner, "profile" | "repositoryIds"> & { profile: string | null; repositoryIds: string };

/** Recording every poll would make an idle fleet a steady stream of durable writes. */
export const SEEN_RESOLUTION = MINUTE;
export const SILENCE_BEFORE_OFFLINE: number = 3 * MINUTE;

const SELECT_RUNNERS = `
  SELECT runners.id, runners.name, registrationTokenId, reservedJobId, runners.createdAt, connectedAt, lastSeenAt,
         disabledAt, stopRequestedAt, drainingAt, leftAt, runners.profile,
         queueId, pools.name AS pool, poolId, requiresSignatures, queues.name AS queue, pausedReason,
         (SELECT json_group_array(repositoryId) FROM pool_repositories WHERE poolId = pools.id) AS repositoryIds
  FROM runners
  LEFT JOIN queues ON queues.id = runners.queueId
  LEFT JOIN pools ON pools.id = queues.poolId`;

function selectRunners(db: Db, where: string, bindings = {}): Runner[] {
  return db.all<RunnerRow>(`${SELECT_RUNNERS} WHERE ${where}`, bindings).map((row) => ({
    ...row,
    profile: row.profile ? JSON.parse(row.profile) : undefined,
    repositoryIds: JSON.parse(row.repositoryIds),
  }));
}

/** All but the retired. */
export function listRunners(db: Db): Runner[] {
  return selectRunners(db, "digest IS NOT NULL ORDER BY runners.name");
}

export function runnerById(db: Db, id: number): Runner | undefined {
  return selectRunners(db, "runners.id = $id", { id })[0];
}

export function runnerNamed(db: Db, name: string): Runner | undefined {
  return selectRunners(db, "runners.name = $name AND digest IS NOT NULL", { name })[0];
}

export function runnerWithToken(app: App, token: string): Runner | undefined {
  return selectRunners(app.db, "digest = $digest", { digest: app.key.digest("runner", token) })[0];
}

export function authenticateRunner(app: App, token: string): Runner {
  const runner = runnerWithToken(app, token);
  const advice = "It may have been removed. Ask for a new token.";
  return runner ?? refuse("unauthenticated", `The server knows no runner with this token. ${advice}`);
}

/** Returns the runner's token. A name that exists gets the new token in place of its old one, unless it is in use. */
export function createRunner(app: App, name: string, queueId?: number, token: string = newCredential("rvr")): string {
  if (!/^\w[\w.-]{0,99}$/.test(name)) {
    refuse("invalid", `${quote(name)} is not a valid runner name. Use up to 100 letters, digits, ".", "-" and "_".`);
  }
  const existing = runnerNamed(app.db, name);
  if (existing && isInUse(app, existing) && runnerWithToken(app, token)?.id !== existing.id) {
    const advice =
      "Choose another name. To cut it off, as when its token has leaked, create it with the option replace.";
    refuse("conflict", `A runner named ${quote(existing.name)} is connected. ${advice}`);
  }
  return storeRunner(app, name, queueId, token);
}

/** Cuts off whoever has its present token. A job that it holds goes on, under the attempt's own credential. */
export function replaceRunnerToken(app: App, { id, name }: Runner, queueId?: number): string {
  return app.db.transaction(() => {
    app.db.update("runners", { id }, { connectedAt: null, lastSeenAt: null });
    return storeRunner(app, name, queueId, newCredential("rvr"));
  });
}

/** One that is busy with long jobs makes no claims, so it may not have been seen lately. */
function isInUse(app: App, runner: Runner): boolean {
  const sql = "SELECT 1 FROM jobs WHERE runnerId = $id AND finishedAt IS NULL";
  return (
    isOnline(runner, app.now()) || (runner.lastSeenAt !== null && app.db.get(sql, { id: runner.id }) !== undefined)
  );
}

function storeRunner(app: App, name: string, queueId: number | undefined, token: string): string {
  const [id = 0] = app.db.column<number>(
    `INSERT INTO runners (name, digest, queueId, createdAt) VALUES ($name, $digest, $queueId, $now)
     ON CONFLICT (name) WHERE digest IS NOT NULL
     DO UPDATE SET digest = $digest, queueId = coalesce($queueId, queueId), registrationTokenId = NULL
     RETURNING id`,
    { name, digest: app.key.digest("runner", token), queueId, now: app.now() },
  );
  announce(app, `runner:${id}`, "runners");
  return token;
}

/** For a runner on the server's own machine. Its token follows from the application key, so nothing has to keep it. */
export function createLocalRunner(app: App, name: string): string {
  return createRunner(app, name, undefined, `rvr_${app.key.digest("local runner", name)}`);
}

/** The name of the runner that `serve --runner` starts. */
export const LOCAL_RUNNER = "local";

export function isServersOwn(app: App, name: string): boolean {
  return app.settings.runner && name.toLowerCase() === LOCAL_RUNNER;
}

/** The server would only create it again, in no pool and enabled. */
export function requireNotServersOwn(app: App, name: string): void {
  if (!isServersOwn(app, name)) return;
  const advice = "Disable it to keep jobs off it, or start the server without --runner.";
  refuse(
    "conflict",
    `${quote(LOCAL_RUNNER)} is the server's own runner, so it cannot be removed or replaced. ${advice}`,
  );
}

/** A runner that has started afresh is no longer stopping. */
export function recordProfile(app: App, { id, queueId }: Runner, described: RunnerProfile): void {
  const profile = JSON.stringify(described);
  const now = app.now();
  const afresh = { connectedAt: now, lastSeenAt: now, stopRequestedAt: null, drainingAt: null, leftAt: null };
  app.db.transaction(() => {
    app.db.update("runners", { id }, { profile, ...afresh });
    app.db.update("queues", { id: queueId }, { profile });
    announce(app, "runners");
  });
}

export function recordSeen(app: App, id: number): void {
  const sql = "UPDATE runners SET lastSeenAt = $now WHERE id = $id AND coalesce(lastSeenAt, 0) <= $now - $resolution";
  if (app.db.run(sql, { id, now: app.now(), resolution: SEEN_RESOLUTION }) > 0) announce(app, "runners");
}

export function isOnline(
  { lastSeenAt, leftAt }: { lastSeenAt: number | null; leftAt?: number | null },
  now: number,
): boolean {
  return lastSeenAt !== null && !leftAt && now - lastSeenAt < SILENCE_BEFORE_OFFLINE;
}
