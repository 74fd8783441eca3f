// Branches and tags, changed without a push. They meet the same protection.
import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { moveRef } from "../../forge/move-ref.ts";
import { personFor } from "../../forge/pulls/comparison.ts";
import { knownRefs } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { BRANCHES, branchOf, isAncestor, isRefName, NO_COMMIT, tagOf } from "../../git/refs.ts";
import { readTag, typeOfObject, writeTag } from "../../git/write-objects.ts";
import { Name, Nothing } from "../fields.ts";
import { acting } from "../issues/access.ts";
import { Body, Sha } from "../issues/shapes.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";

const Ref = v.pipe(v.string(), v.regex(/^refs\/(heads|tags)\/./, "must start with refs/heads/ or refs/tags/"));
const TagObject = v.object({ sha: Sha, tag: v.string(), object: Sha, type: v.string(), message: v.string() });

function currentSha({ app, repository }: RepositoryContext, ref: string): string {
  return knownRefs(app.db, repository).get(ref) ?? refuse("not_found", `${repository.fullName} has no ${ref}.`);
}

async function point(context: RepositoryContext, ref: string, before: string, after: string): Promise<object> {
  const { app, repository } = context;
  const type = after === NO_COMMIT ? "commit" : await typeOfObject(gitDirectory(app, repository), after);
  if (type !== "commit" && !(type === "tag" && tagOf(ref))) {
    refuse("invalid", `sha: ${repository.fullName} has no commit ${after}.`);
  }
  await acting(context, ({ sender }) => moveRef(app, repository, { ref, before, after, sender }));
  return {};
}

export const matchRefs = repositoryOperation({
  route: "GET /api/repos/refs/matching",
  summary: "List the branches and tags whose full name starts with a prefix, with the object that each points at",
  ability: "repository:read",
  input: v.object({ prefix: v.optional(v.string(), "") }),
  output: v.object({ refs: v.array(v.object({ ref: v.string(), sha: v.string() })) }),
  perform: ({ app, repository }, { prefix }) => {
    const matches = [...knownRefs(app.db, repository)].filter(([ref]) => ref.startsWith(prefix));
    return { refs: matches.map(([ref, sha]) => ({ ref, sha })) };
  },
});

export const createRef = repositoryOperation({
  route: "POST /api/repos/refs",
  summary: "Create a branch or tag",
  ability: "repository:push",
  audit: "ref.created",
  input: v.object({ ref: Ref, sha: Sha }),
  output: Nothing,
  perform: (context, { ref, sha }) => {
    // GitHub's own words, which actions look for.
    if (knownRefs(context.app.db, context.repository).has(ref)) refuse("invalid", "Reference already exists");
    return point(context, ref, NO_COMMIT, sha);
  },
});

export const updateRef = repositoryOperation({
  route: "POST /api/repos/refs/update",
  summary: "Move a branch or tag. Without force, only forwards",
  ability: "repository:push",
  audit: "ref.updated",
  input: v.object({ ref: Ref, sha: Sha, force: v.optional(YesOrNo, false) }),
  output: Nothing,
  perform: async (context, { ref, sha, force }) => {
    const before = currentSha(context, ref);
    if (sha === NO_COMMIT) refuse("invalid", "sha: must be a commit. To delete the ref, ask for that.");
    if (!force && !(await isAncestor(gitDirectory(context.app, context.repository), before, sha))) {
      refuse("invalid", `The update of ${ref} is not a fast-forward. Set force to make it anyway.`);
    }
    return point(context, ref, before, sha);
  },
});

export const deleteRef = repositoryOperation({
  route: "POST /api/repos/refs/delete",
  summary: "Delete a branch or tag",
  ability: "repository:push",
  audit: "ref.deleted",
  input: v.object({ ref: Ref }),
  output: Nothing,
  perform: (context, { ref }) => {
    if (ref === BRANCHES + context.repository.defaultBranch) {
      refuse("invalid", `${branchOf(ref)} is the default branch, so it cannot be deleted.`);
    }
    return point(context, ref, currentSha(context, ref), NO_COMMIT);
  },
});

export const createTagObject = repositoryOperation({
  route: "POST /api/repos/tag-objects",
  summary: "Annotate a commit. The result is what an annotated tag's ref is then pointed at",
  ability: "repository:push",
  audit: "tag_object.created",
  input: v.object({ tag: v.pipe(Name, v.check(isRefName, "must be like v1.2.0")), object: Sha, message: Body }),
  output: v.object({ tag_object: TagObject }),
  perform: (context, input) => {
    return acting(context, async ({ app, repository, sender }) => {
      const details = { ...input, object: await requireCommit(app, repository, input.object), type: "commit" };
      const sha = await writeTag(gitDirectory(app, repository), details, personFor(app, sender.name));
      return { tag_object: { sha, ...details } };
    });
  },
});

export const showTagObject = repositoryOperation({
  route: "GET /api/repos/tag-objects/show",
  summary: "Read an annotated tag",
  ability: "repository:read",
  input: v.object({ sha: Sha }),
  output: v.object({ tag_object: TagObject }),
  perform: async ({ app, repository }, { sha }) => {
    const details = await readTag(gitDirectory(app, repository), sha);
    if (!details) refuse("not_found", `${repository.fullName} has no annotated tag ${sha}.`);
    return { tag_object: { sha, ...details } };
  },
});
