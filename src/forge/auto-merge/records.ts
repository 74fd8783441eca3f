import { JOB_ACTOR_NAME, type Sender } from "../../accounts/actor.ts";
import type { App } from "../../store/app.ts";
import type { Bit, Db } from "../../store/database.ts";

/** `userId` is null, and `user` the name of every job, where a job's token turned it on. */
export type AutoMerge = {
  userId: number | null;
  user: string;
  method: "merge" | "squash" | "rebase";
  message: string | null;
  enabledAt: number;
  lacksWorkflows: Bit;
};

declare module "../../store/outbox.ts" {
  interface Events {
    /** Something that these pull requests wait for may have come about. */
    "auto_merge.woken": { issueIds: number[] };
  }
}

/** A column for a query of `pulls`: its `AutoMerge` as JSON, or null. */
export const AUTO_MERGE_COLUMN = `(
  SELECT json_object('userId', userId, 'user', coalesce(name, '${JOB_ACTOR_NAME}'), 'method', method,
                     'message', message, 'enabledAt', enabledAt, 'lacksWorkflows', lacksWorkflows)
  FROM auto_merges LEFT JOIN accounts ON accounts.id = userId WHERE auto_merges.issueId = pulls.issueId
) AS autoMerge`;

export function enablerOf({ userId, user, lacksWorkflows }: AutoMerge): Sender {
  return { id: userId ?? 0, name: user, isJob: userId === null, lacksWorkflows: lacksWorkflows === 1 };
}

/** Says whether it was on. */
export function removeAutoMerge(db: Db, issueId: number): boolean {
  return db.run("DELETE FROM auto_merges WHERE issueId = $issueId", { issueId }) > 0;
}

export type AutoMergeFilter = { issueId?: number; headSha?: string; baseBranch?: string };

/** The ids of the pull requests that have it on, longest waiting first. */
export function awaitingAutoMerge(db: Db, repositoryId: number, filter: AutoMergeFilter = {}): number[] {
  const { issueId = null, headSha = null, baseBranch = null } = filter;
  return db.column(
    `SELECT issueId FROM auto_merges JOIN pulls USING (issueId)
     WHERE repositoryId = $repositoryId AND issueId = coalesce($issueId, issueId)
       AND headSha = coalesce($headSha, headSha) AND baseBranch = coalesce($baseBranch, baseBranch)
     ORDER BY enabledAt, issueId`,
    { repositoryId, issueId, headSha, baseBranch },
  );
}

export function wakeAutoMerges(app: App, repositoryId: number, filter?: AutoMergeFilter): void {
  const issueIds = awaitingAutoMerge(app.db, repositoryId, filter);
  if (issueIds.length > 0) app.outbox.emit(repositoryId, "auto_merge.woken", { issueIds });
}
