import type { Sender } from "../../accounts/actor.ts";
import type { App } from "../../store/app.ts";
import type { Bit, Db } from "../../store/database.ts";

export const ENTRY_STATES = ["testing", "landed", "ejected"] as const;

export type Entry = {
  id: number;
  repositoryId: number;
  issueId: number;
  branch: string;
  /** The head that is queued. Any other head ejects the entry. */
  headSha: string;
  method: "merge" | "squash" | "rebase";
  addedById: number;
  addedBy: string;
  lacksWorkflows: Bit;
  state: (typeof ENTRY_STATES)[number];
  reason: string | null;
  /** The branch's tip, or the commit of the entry ahead, and the commit that is tested on top of that. */
  parentSha: string | null;
  sha: string | null;
  /** When its checks have taken too long. Set once it is at the front. */
  deadline: number | null;
  addedAt: number;
  finishedAt: number | null;
};

declare module "../../store/outbox.ts" {
  interface Events {
    /** Something that the repository's queues depend on has changed. */
    "queue.woken": Record<never, never>;
    "queue.commit_built": {
      ref: string;
      sha: string;
      parentSha: string;
      branch: string;
      title: string;
      sender: Sender;
    };
    /** The commit will never land, so there is no point in testing it further. */
    "queue.commit_dropped": { sha: string };
  }
}

/** In the order in which they will land. */
export function waitingEntries(db: Db, repositoryId: number): Entry[] {
  const sql = "SELECT * FROM merge_queue_entries WHERE repositoryId = $repositoryId AND state = 'testing' ORDER BY id";
  return db.all(sql, { repositoryId });
}

/** Most recently finished first. */
export function finishedEntries(db: Db, repositoryId: number, limit: number): Entry[] {
  return db.all(
    `SELECT * FROM merge_queue_entries WHERE repositoryId = $repositoryId AND state <> 'testing'
     ORDER BY finishedAt DESC, id DESC LIMIT $limit`,
    { repositoryId, limit },
  );
}

export function latestEntry(db: Db, issueId: number): Entry | undefined {
  return db.get("SELECT * FROM merge_queue_entries WHERE issueId = $issueId ORDER BY id DESC LIMIT 1", { issueId });
}

export function wakeQueue(app: App, repositoryId: number): void {
  if (waitingEntries(app.db, repositoryId).length > 0) app.outbox.emit(repositoryId, "queue.woken", {});
}

export function wakeQueueTesting(app: App, repositoryId: number, sha: string): void {
  if (waitingEntries(app.db, repositoryId).some((entry) => entry.sha === sha)) wakeQueue(app, repositoryId);
}

export function wakeStalledQueues(app: App): void {
  const sql = "SELECT DISTINCT repositoryId FROM merge_queue_entries WHERE deadline <= $now";
  for (const repositoryId of app.db.column<number>(sql, { now: app.now() })) wakeQueue(app, repositoryId);
}
