// The first half of a large deletion, which takes no time. src/upkeep/purge.ts does the rest.
import { randomUUID } from "node:crypto";
import type { App } from "../store/app.ts";

/** These act by themselves, grant something, or are read other than by way of their repository. All are small. */
const DELETED_AT_ONCE = [
  ...["outbox", "mirrors", "merge_queue_entries", "notification_rules", "former_names"],
  ...["tokens", "collaborators", "team_grants", "secrets", "variables", "environments"],
  ...["deploy_keys", "installation_repositories", "push_mirrors"],
];

/** From now on no query finds it, and its name is free. Call it in a transaction. */
export function hideRepository({ db, now }: App, id: number): void {
  for (const table of DELETED_AT_ONCE) db.run(`DELETE FROM ${table} WHERE repositoryId = $id`, { id });
  db.update("repositories", { forkOfId: id }, { forkOfId: null });
  db.update("pulls", { headRepositoryId: id }, { headRepositoryId: null });
  db.update("workflows", { repositoryId: id }, { scheduledAt: null });
  db.update("webhooks", { repositoryId: id }, { isActive: 0 });
  db.update("repositories", { id }, { name: unusableName(), forkOfId: null, deletedAt: now() });
}

/** For one row of a repository from which many others hang. It moves to a deleted repository, and goes with that. */
export function discard({ db, now }: App, table: "runs" | "webhooks", id: number): void {
  db.transaction(() => {
    const [repositoryId] = db.column<number>(
      `INSERT INTO repositories (ownerId, name, isPrivate, createdAt, deletedAt)
       SELECT ownerId, $name, TRUE, $now, $now FROM repositories
       WHERE id = (SELECT repositoryId FROM ${table} WHERE id = $id) RETURNING id`,
      { id, name: unusableName(), now: now() },
    );
    db.run(`UPDATE ${table} SET repositoryId = $repositoryId WHERE id = $id`, { id, repositoryId });
  });
}

function unusableName(): string {
  return `deleted/${randomUUID()}`;
}
