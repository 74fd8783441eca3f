// Branches and tags, changed without a push. They meet the same protection.

import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import type { PrepareContext } from "../../forge/change-context.ts";
import { prepareRefMove } from "../../forge/move-ref.ts";
import { knownSha, REFS, type RefPointer } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { BRANCHES, branchOf, isAncestor, isRefName, NO_COMMIT, tagOf } from "../../git/refs.ts";
import { readTag, typeOfObject, writeTag } from "../../git/write-objects.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { selectAll } from "../../store/query.ts";
import { Name, Nothing, Sha } from "../fields.ts";
import { Body } from "../issues/fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { GivenPerson, personOrCaller } from "./people.ts";

const Ref = v.pipe(v.string(), v.regex(/^refs\/(heads|tags)\/./, "must start with refs/heads/ or refs/tags/"));
const TagObject = v.object({
  sha: Sha,
  tag: v.string(),
  object: Sha,
  type: v.string(),
  message: v.string(),
  tagger: v.object({ name: v.string(), email: v.string(), date: v.string() }),
});
export type TagObject = v.InferOutput<typeof TagObject>;

function currentSha({ app, repository }: RepositoryContext, ref: string): string {
  return knownSha(app.db, repository, ref) ?? refuse("not_found", `${repository.fullName} has no ${ref}.`);
}

async function preparePointing(
  context: PrepareContext,
  ref: string,
  before: string,
  after: string,
): Promise<PreparedChange<unknown>> {
  const { app, repository } = context;
  const type = after === NO_COMMIT ? "commit" : await typeOfObject(gitDirectory(app, repository), after);
  if (type !== "commit" && !(type === "tag" && tagOf(ref))) {
    refuse("invalid", `sha: ${repository.fullName} has no commit ${after}.`);
  }
  return prepareRefMove(context, { ref, before, after, isDirect: true });
}

function recordMove(_context: unknown, _input: unknown, record: PreparedChange<unknown>): object {
  record();
  return {};
}

export const matchRefs = repositoryOperation({
  route: "GET /api/repos/refs/matching",
  summary: "List the branches and tags whose full name starts with a prefix, with the object that each points at",
  ability: "repository:read",
  input: v.object({ prefix: v.optional(v.string(), "") }),
  output: v.object({ refs: v.array(v.object({ ref: v.string(), sha: v.string() })) }),
  read: ({ app, repository }, { prefix }) => {
    const refs: RefPointer[] = selectAll(app.db, REFS, { repositoryId: repository.id, prefix }, { direction: "asc" });
    return { refs };
  },
});

export const createRef = repositoryOperation({
  route: "POST /api/repos/refs",
  summary: "Create a branch or tag",
  ability: "repository:push",
  audit: "ref.created",
  input: v.object({ ref: Ref, sha: Sha }),
  output: Nothing,
  prepare: (context, { ref, sha }) => {
    // GitHub's own words, which actions look for.
    if (knownSha(context.app.db, context.repository, ref)) refuse("invalid", "Reference already exists");
    return preparePointing(context, ref, NO_COMMIT, sha);
  },
  commit: recordMove,
});

export const updateRef = repositoryOperation({
  route: "POST /api/repos/refs/update",
  summary: "Move a branch or tag. Without force, only forwards",
  ability: "repository:push",
  audit: "ref.updated",
  input: v.object({ ref: Ref, sha: Sha, force: v.optional(YesOrNo, false) }),
  output: Nothing,
  prepare: async (context, { ref, sha, force }) => {
    const before = currentSha(context, ref);
    if (sha === NO_COMMIT) refuse("invalid", "sha: must be a commit. To delete the ref, ask for that.");
    if (!force && !(await isAncestor(gitDirectory(context.app, context.repository), before, sha))) {
      refuse("invalid", `The update of ${ref} is not a fast-forward. Set force to make it anyway.`);
    }
    return preparePointing(context, ref, before, sha);
  },
  commit: recordMove,
});

export const deleteRef = repositoryOperation({
  route: "POST /api/repos/refs/delete",
  summary: "Delete a branch or tag",
  ability: "repository:push",
  audit: "ref.deleted",
  input: v.object({ ref: Ref }),
  output: Nothing,
  prepare: (context, { ref }) => {
    if (ref === BRANCHES + context.repository.defaultBranch) {
      refuse("invalid", `${branchOf(ref)} is the default branch, so it cannot be deleted.`);
    }
    return preparePointing(context, ref, currentSha(context, ref), NO_COMMIT);
  },
  commit: recordMove,
});

export const createTagObject = repositoryOperation({
  route: "POST /api/repos/tag-objects",
  summary: "Annotate a commit. The result is what an annotated tag's ref is then pointed at",
  ability: "repository:push",
  audit: "tag_object.created",
  input: v.object({
    tag: v.pipe(Name, v.check(isRefName, "must be like v1.2.0")),
    object: Sha,
    message: Body,
    tagger: GivenPerson,
  }),
  output: v.object({ tag_object: TagObject }),
  prepare: async (context, input) => {
    const { app, repository } = context;
    const object = await requireCommit(app, repository, input.object);
    const details = { ...input, object, type: "commit", tagger: personOrCaller(context, input.tagger) };
    return { sha: await writeTag(gitDirectory(app, repository), details), ...details };
  },
  commit: (_context, _input, tag_object) => ({ tag_object }),
});

export const showTagObject = repositoryOperation({
  route: "GET /api/repos/tag-objects/show",
  summary: "Read an annotated tag",
  ability: "repository:read",
  input: v.object({ sha: Sha }),
  output: v.object({ tag_object: TagObject }),
  read: async ({ app, repository }, { sha }) => {
    const details = await readTag(gitDirectory(app, repository), sha);
    if (!details) refuse("not_found", `${repository.fullName} has no annotated tag ${sha}.`);
    return { tag_object: { sha, ...details } };
  },
});
