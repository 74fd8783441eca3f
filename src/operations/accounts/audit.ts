import * as v from "valibot";
import { type AuditFilter, listAudit } from "../../accounts/audit.ts";
import { isoTime } from "../../common/time.ts";
import type { Db } from "../../store/database.ts";
import { AnyObject, Name, Next, omittable, PAGE_FIELDS, Time, toPage } from "../fields.ts";
import { instanceOperation, repositoryOperation } from "../operation.ts";

const Filter = v.object({ actor: omittable(Name), verb: omittable(Name), ...PAGE_FIELDS });

const AuditPage = v.object({
  entries: v.array(
    v.object({
      id: v.number(),
      verb: v.string(),
      actor: v.string(),
      token: v.nullable(v.object({ id: v.number(), name: v.nullable(v.string()) })),
      repository: v.nullable(v.string()),
      detail: AnyObject,
      created_at: Time,
    }),
  ),
  next: Next,
});

function auditPage(db: Db, filter: AuditFilter): v.InferOutput<typeof AuditPage> {
  const [page, next] = toPage(listAudit(db, { ...filter, limit: filter.limit + 1 }), filter.limit, ({ id }) => id);
  const entries = page.map(({ id, verb, actor, repository, detail, tokenId, tokenName, createdAt }) => ({
    id,
    verb,
    actor,
    repository,
    detail,
    token: tokenId === null ? null : { id: tokenId, name: tokenName },
    created_at: isoTime(createdAt),
  }));
  return { entries, next };
}

export const readRepositoryAudit = repositoryOperation({
  route: "GET /api/repos/audit",
  summary: "Read who changed what in a repository, newest first. A verb is matched by its start",
  ability: "repository:people",
  input: Filter,
  output: AuditPage,
  read: ({ app, repository }, filter) => auditPage(app.db, { ...filter, repositoryId: repository.id }),
});

export const readInstanceAudit = instanceOperation({
  route: "GET /api/instance/audit",
  summary: "Read who changed what on the whole instance, newest first. A verb is matched by its start",
  ability: "instance:read",
  input: Filter,
  output: AuditPage,
  read: ({ app }, filter) => auditPage(app.db, filter),
});
