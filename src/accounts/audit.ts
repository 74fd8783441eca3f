import type { App } from "../store/app.ts";
import { type Actor, actorName, tokenOf } from "./actor.ts";

export type AuditEntry = { verb: string; actor: Actor; repository?: string; detail: Record<string, unknown> };

export function recordAudit(app: App, { verb, actor, repository, detail }: AuditEntry): void {
  app.db.insert("audit_log", {
    verb,
    actor: actorName(actor),
    tokenId: tokenOf(actor)?.id,
    repository,
    detail: JSON.stringify(detail),
    createdAt: app.now(),
  });
}
