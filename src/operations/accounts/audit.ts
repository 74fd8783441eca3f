import * as v from "valibot";
import { type AuditFilter, pageOfAudit } from "../../accounts/audit.ts";
import { isoTime } from "../../common/time.ts";
import type { Db } from "../../store/database.ts";
import type { PageRequest } from "../../store/query.ts";
import { AnyObject, Name, omittable, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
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
  ...PAGE_INFO,
});

function auditPage(db: Db, input: AuditFilter & PageRequest): v.InferOutput<typeof AuditPage> {
  const { rows, ...info } = pageOfAudit(db, input, input);
  const entries = rows.map(({ id, verb, actor, repository, detail, tokenId, tokenName, createdAt }) => ({
    id,
    verb,
    actor,
    repository,
    detail,
    token: tokenId === null ? null : { id: tokenId, name: tokenName },
    created_at: isoTime(createdAt),
  }));
  return { entries, ...info };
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
