import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { prepareRefMove } from "../../forge/move-ref.ts";
import { requireQuota } from "../../forge/quota.ts";
import { knownRefs, tipOf } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { EMPTY_TREE } from "../../git/commits.ts";
import { writeCommit } from "../../git/merge.ts";
import { BRANCHES, isRefName, NO_COMMIT } from "../../git/refs.ts";
import { findEntry, isTreePath } from "../../git/trees.ts";
import { writeTreeWith } from "../../git/write-objects.ts";
import { Base64, Name, omittable, Sha } from "../fields.ts";
import { Remark } from "../issues/fields.ts";
import { repositoryOperation } from "../operation.ts";
import { GivenPerson, personOrCaller } from "./people.ts";

export const commitFile = repositoryOperation({
  route: "POST /api/repos/contents",
  summary: "Commit one file to a branch. Null content deletes it. To change a file, give the blob that it is now",
  ability: "repository:push",
  audit: "file.committed",
  input: v.object({
    path: v.pipe(v.string(), v.check(isTreePath, "must be a path inside the repository")),
    content: v.nullable(Base64),
    sha: omittable(Sha),
    message: Remark,
    branch: omittable(Name),
    author: GivenPerson,
    committer: GivenPerson,
  }),
  output: v.object({ commit: Sha }),
  prepare: async (context, { path, content, sha, message, branch = context.repository.defaultBranch, ...people }) => {
    const { app, repository } = context;
    if (content) await requireQuota(context, content.length);
    const directory = gitDirectory(app, repository);
    const tip = tipOf(app.db, repository, branch);
    // The first file of an empty repository makes its first branch.
    if (!tip && (knownRefs(app.db, repository).size > 0 || !isRefName(branch))) {
      refuse("not_found", `There is no branch ${quote(branch)}.`);
    }
    const entry = tip ? await findEntry(directory, tip, path) : undefined;
    if (!entry && content === null) refuse("not_found", `There is no file ${quote(path)} on ${branch}.`);
    if (entry && entry.type !== "blob") refuse("invalid", `path: ${quote(path)} is not a file.`);
    if (entry && !sha) refuse("invalid", `sha: is required, because ${quote(path)} exists.`);
    if (entry && entry.sha !== sha) refuse("conflict", `${quote(path)} is now ${entry.sha}. Read it again.`);

    const bytes = content === null ? undefined : Buffer.from(content, "base64");
    const tree = await writeTreeWith(directory, tip ?? EMPTY_TREE, {
      path,
      mode: entry?.mode ?? "100644",
      content: bytes,
    });
    if (!tree) refuse("invalid", `path: there cannot be a file at ${quote(path)}.`);
    const committer = personOrCaller(context, people.committer);
    const author = people.author ? personOrCaller(context, people.author) : committer;
    const after = await writeCommit(directory, { tree, parents: tip ? [tip] : [], message, author, committer });
    const before = tip ?? NO_COMMIT;
    return {
      after,
      recordMove: await prepareRefMove(context, { ref: BRANCHES + branch, before, after, isDirect: true }),
    };
  },
  commit: (_context, _input, { after, recordMove }) => {
    recordMove();
    return { commit: after };
  },
});
