import * as v from "valibot";
import { issuePath } from "../../common/links.ts";
import { isoTime } from "../../common/time.ts";
import { shortSha } from "../../common/words.ts";
import type { Reference } from "../../forge/issues/references.ts";
import { Time } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";

export const ReferenceSummary = v.object({
  id: v.number(),
  kind: v.picklist(["commit", "issue", "pull"]),
  name: v.pipe(v.string(), v.description("Such as #12, owner/name#12, or a commit's short id.")),
  title: v.string(),
  status: v.nullable(v.picklist(["open", "draft", "merged", "closed", "completed", "not planned"])),
  url: v.string(),
  author: v.pipe(v.string(), v.description("Who wrote the mention, or pushed the commit.")),
  created_at: Time,
});
export type ReferenceSummary = v.InferOutput<typeof ReferenceSummary>;

export function summariseReference(
  { app, repository: here }: RepositoryContext,
  reference: Reference,
): ReferenceSummary {
  const { id, kind, title, author, repository } = reference;
  const shared = { id, kind, title, author, created_at: isoTime(reference.createdAt) };
  const place = repository.id === here.id ? "" : repository.fullName;
  if (reference.kind === "commit") {
    const name = `${place}${place && "@"}${shortSha(reference.sha)}`;
    return { ...shared, name, status: null, url: `${app.url}/${repository.fullName}/commit/${reference.sha}` };
  }
  const url = app.url + issuePath(repository, reference);
  return { ...shared, name: `${place}#${reference.number}`, status: statusOf(reference), url };
}

function statusOf(source: Exclude<Reference, { kind: "commit" }>): ReferenceSummary["status"] {
  if (source.state === "open") return source.isDraft ? "draft" : "open";
  if (source.kind === "pull") return source.mergedAt ? "merged" : "closed";
  return source.stateReason === "not_planned" ? "not planned" : "completed";
}
