import * as v from "valibot";
import { type AuditFilter, pageOfAudit } from "../../accounts/audit.ts";
import { isoTime } from "../../common/time.ts";
import type { Db } from "../../store/database.ts";
import type { PageRequest } from "../../store/query.ts";
import { AnyObject, Name, omittable, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { instanceOperation, ownerOperation, repositoryOperation } from "../operation.ts";

const Filter = v.object({ actor: omittable(Name), verb: omittable(Name), ...PAGE_FIELDS });

const AuditEntrySummary = v.object({
  id: v.number(),
  verb: v.string(),
  actor: v.string(),
  token: v.nullable(v.object({ id: v.number(), name: v.nullable(v.string()) })),
  repository: v.nullable(v.string()),
  repository_now: v.pipe(
    v.nullable(v.string()),
    v.description("The repository's name today. Null if it is deleted or, in an organisation's log, transferred away."),
  ),
  detail: AnyObject,
  created_at: Time,
});
export type AuditEntrySummary = v.InferOutput<typeof AuditEntrySummary>;

const AuditPage = v.object({ entries: v.array(AuditEntrySummary), ...PAGE_INFO });

function auditPage(db: Db, input: AuditFilter & PageRequest): v.InferOutput<typeof AuditPage> {
  const { rows, ...info } = pageOfAudit(db, input, input);
  const entries = rows.map(({ id, verb, actor, repository, repositoryNow, detail, tokenId, tokenName, createdAt }) => ({
    id,
    verb,
    actor,
    repository,
    repository_now: repositoryNow,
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

export const readOrganisationAudit = ownerOperation({
  route: "GET /api/organisations/audit",
  summary:
    "Read who changed what in an organisation and its repositories, newest first. A verb is matched by its start",
  ability: "organisation:audit",
  input: v.object({ organisation: Name, ...Filter.entries }),
  output: AuditPage,
  read: ({ app, owner }, { organisation: _, ...filter }) => auditPage(app.db, { ...filter, ownerId: owner.id }),
});

export const readInstanceAudit = instanceOperation({
  route: "GET /api/instance/audit",
  summary: "Read who changed what on the whole instance, newest first. A verb is matched by its start",
  ability: "instance:read",
  input: Filter,
  output: AuditPage,
  read: ({ app }, filter) => auditPage(app.db, filter),
});
