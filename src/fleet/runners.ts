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
  isDisabled: Bit;
  lastSeenAt: number | null;
  /** Absent until the runner has connected once. */
  profile?: RunnerProfile;
  pool: string | null;
  poolId: number | null;
  requiresSignatures: Bit | null;
  queue: string | null;
  pausedReason: string | null;
  /** The repositories that its pool serves. Empty means all of them. */
  repositoryIds: number[];
};

type RunnerRow = Omit<Runner, "profile" | "repositoryIds"> & { profile: string | null; repositoryIds: string };

// Recording every poll would make an idle fleet a steady stream of durable writes.
const SEEN_RESOLUTION = MINUTE;
const SILENCE_BEFORE_OFFLINE = 3 * MINUTE;

const SELECT_RUNNERS = `
  SELECT runners.id, runners.name, isDisabled, lastSeenAt, profile,
         pools.name AS pool, poolId, requiresSignatures, queues.name AS queue, pausedReason,
         (SELECT json_group_array(repositoryId) FROM pool_repositories WHERE poolId = pools.id) AS repositoryIds
  FROM runners
  LEFT JOIN queues ON queues.id = runners.queueId
  LEFT JOIN pools ON pools.id = queues.poolId`;

function fromRow({ profile, repositoryIds, ...row }: RunnerRow): Runner {
  return { ...row, profile: profile ? JSON.parse(profile) : undefined, repositoryIds: JSON.parse(repositoryIds) };
}

export function listRunners(db: Db): Runner[] {
  return db.all<RunnerRow>(`${SELECT_RUNNERS} ORDER BY runners.name`).map(fromRow);
}

export function runnerById(db: Db, id: number): Runner | undefined {
  const row = db.get<RunnerRow>(`${SELECT_RUNNERS} WHERE runners.id = $id`, { id });
  return row && fromRow(row);
}

export function authenticateRunner(app: App, token: string): Runner {
  const row = app.db.get<RunnerRow>(`${SELECT_RUNNERS} WHERE digest = $digest`, {
    digest: app.key.digest("runner", token),
  });
  if (!row)
    refuse("unauthenticated", "The server knows no runner with this token. Ask an administrator for a new one.");
  return fromRow(row);
}

/** Returns the runner's token. Creating a name again replaces its token, which is how a leaked one is withdrawn. */
export function createRunner(app: App, name: string, queueId?: number, token: string = newCredential("rvr")): string {
  if (!/^\w[\w.-]{0,99}$/.test(name)) {
    refuse("invalid", `${quote(name)} is not a valid runner name. Use up to 100 letters, digits, ".", "-" and "_".`);
  }
  app.db.run(
    `INSERT INTO runners (name, digest, queueId, createdAt) VALUES ($name, $digest, $queueId, $now)
     ON CONFLICT (name) DO UPDATE SET digest = $digest, queueId = coalesce($queueId, queueId)`,
    { name, digest: app.key.digest("runner", token), queueId, now: app.now() },
  );
  return token;
}

/** For a runner on the server's own machine. Its token follows from the application key, so nothing has to keep it. */
export function createLocalRunner(app: App, name: string): string {
  return createRunner(app, name, undefined, `rvr_${app.key.digest("local runner", name)}`);
}

export function recordProfile(app: App, { id }: Runner, profile: RunnerProfile): void {
  app.db.update("runners", { id }, { profile: JSON.stringify(profile), lastSeenAt: app.now() });
}

export function recordSeen(app: App, id: number): void {
  const sql = "UPDATE runners SET lastSeenAt = $now WHERE id = $id AND coalesce(lastSeenAt, 0) <= $now - $resolution";
  app.db.run(sql, { id, now: app.now(), resolution: SEEN_RESOLUTION });
}

export function isOnline({ lastSeenAt }: Runner, now: number): boolean {
  return lastSeenAt !== null && now - lastSeenAt < SILENCE_BEFORE_OFFLINE;
}

export function setRunnerDisabled(app: App, name: string, isDisabled: boolean): void {
  if (app.db.update("runners", { name }, { isDisabled }) === 0)
    refuse("not_found", `No runner is named ${quote(name)}.`);
  announce(app, "work");
}

export function deleteRunner(db: Db, name: string): void {
  const removed = db.run("DELETE FROM runners WHERE name = $name", { name });
  if (removed === 0) refuse("not_found", `No runner is named ${quote(name)}.`);
}
