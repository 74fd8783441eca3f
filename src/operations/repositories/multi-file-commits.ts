import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { quote } from "../../common/words.ts";
import { personFor } from "../../forge/commit-person.ts";
import { prepareRefMove } from "../../forge/move-ref.ts";
import { requireQuota } from "../../forge/quota.ts";
import { tipOf } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { writeCommit } from "../../git/merge.ts";
import { BRANCHES } from "../../git/refs.ts";
import { Base64, Name, omittable, Sha } from "../fields.ts";
import { Remark } from "../issues/fields.ts";
import { repositoryOperation } from "../operation.ts";
import { changedTree, FilePath, MOST_FILES } from "./changed-tree.ts";

const File = v.object({
  path: FilePath,
  content: v.pipe(v.nullable(Base64), v.description("Null deletes the file.")),
});

export const commitFiles = repositoryOperation({
  route: "POST /api/repos/commits",
  summary: "Add, change and delete files on a branch in one commit, if head is still the branch's latest commit",
  ability: "repository:push",
  audit: "files.committed",
  largestBytes: 16 * MIB,
  input: v.object({
    branch: omittable(Name),
    head: Sha,
    message: Remark,
    files: v.pipe(v.array(File), v.maxLength(MOST_FILES)),
  }),
  output: v.object({ commit: Sha }),
  prepare: async (context, { branch = context.repository.defaultBranch, head, message, files }) => {
    const { app, repository, sender } = context;
    await requireQuota(context);
    const before = tipOf(app.db, repository, branch) ?? refuse("not_found", `There is no branch ${quote(branch)}.`);
    // GitHub's own words, which clients look for.
    if (before !== head)
      refuse("conflict", `Expected branch to point to "${head}" but it did not. Pull and try again.`);
    const directory = gitDirectory(app, repository);
    const tree = await changedTree(directory, before, files, "base64");
    const author = personFor(app, sender.name);
    const after = await writeCommit(directory, { tree, parents: [before], message, author, committer: author });
    const move = { ref: BRANCHES + branch, before, after, isDirect: true };
    return { after, recordMove: await prepareRefMove(context, move) };
  },
  commit: (_context, _input, { after, recordMove }) => {
    recordMove();
    return { commit: after };
  },
});
