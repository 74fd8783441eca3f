// Who changed what. An entry holds names rather than references, so that it outlives what it is about.

import type { JsonObject } from "../common/json.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectPage } from "../store/query.ts";
import { type Actor, actorName, type Sender, tokenOf } from "./actor.ts";
import { everyNameOf } from "./names.ts";
import { tokenName } from "./tokens.ts";

/** No account can have these names. */
export const COMMAND_LINE = "(command line)";
export const NOT_SIGNED_IN = "(not signed in)";

export type AuditEntry = {
  verb: string;
  /** Absent for a command that was run on the data folder itself. */
  actor?: Actor;
  /** In place of an actor, for a deed that is recorded apart from any request. */
  sender?: Sender;
  repository?: { id: number; fullName: string };
  /** The user or organisation in whose log it also belongs. */
  ownerId?: number;
  detail: Record<string, unknown>;
};

export function recordAudit(app: App, { verb, actor, sender, repository, ownerId, detail }: AuditEntry): void {
  // A credential that is no row of `tokens`, such as an app's JWT, has the id 0.
  const tokenId = (actor ? tokenOf(actor)?.id : sender?.tokenId) || undefined;
  app.db.insert("audit_log", {
    verb,
    actor: sender?.name ?? nameOf(actor),
    tokenId,
    tokenName: tokenName(app.db, tokenId),
    repositoryId: repository?.id,
    repository: repository?.fullName,
    ownerId,
    detail: JSON.stringify(detail),
    createdAt: app.now(),
  });
}

function nameOf(actor: Actor | undefined): string {
  if (!actor) return COMMAND_LINE;
  return actor.kind === "anonymous" ? NOT_SIGNED_IN : actorName(actor);
}

export type AuditRow = {
  id: number;
  verb: string;
  actor: string;
  tokenId: number | null;
  tokenName: string | null;
  repository: string | null;
  /** Its name now, or null once it has been deleted. An owner's log does not follow one that has been transferred. */
  repositoryNow: string | null;
  detail: JsonObject;
  createdAt: number;
};

/** `verb` is a prefix, so that `secret` finds everything done to secrets. */
export type AuditFilter = { repositoryId?: number; ownerId?: number; actor?: string; verb?: string };

const AUDIT_LOG: ListQuery<AuditFilter> = {
  select: `SELECT *, (
             SELECT accounts.name || '/' || repositories.name
             FROM repositories JOIN accounts ON accounts.id = repositories.ownerId
             WHERE repositories.id = audit_log.repositoryId AND deletedAt IS NULL
               AND repositories.ownerId = coalesce($ownerId, repositories.ownerId)
           ) AS repositoryNow
           FROM audit_log`,
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    ownerId: "audit_log.ownerId = $ownerId",
    actor: `actor COLLATE NOCASE IN (${everyNameOf("$actor")})`,
    verb: "substr(verb, 1, length($verb)) = $verb",
  },
  key: "audit_log.id",
};

export function pageOfAudit(db: Db, filter: AuditFilter, request: PageRequest): Page<AuditRow> {
  const bound = { ...filter, ownerId: filter.ownerId };
  const page: Page<Omit<AuditRow, "detail"> & { detail: string }> = selectPage(db, AUDIT_LOG, bound, request);
  return { ...page, rows: page.rows.map((row) => ({ ...row, detail: JSON.parse(row.detail) })) };
}

/** It grows whenever anything is audited. */
export function latestAuditId(db: Db): number {
  return db.column<number>("SELECT coalesce(max(id), 0) FROM audit_log")[0] ?? 0;
}
