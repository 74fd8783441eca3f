// Merging one branch into another with no pull request, and renaming one. Both meet the rules that a push does.
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { authorise, can } from "../../forge/access.ts";
import { shareLfsObjects } from "../../forge/lfs.ts";
import { type BranchMerge, prepareBranchMerge } from "../../forge/merge-branch.ts";
import { tipOf } from "../../forge/refs.ts";
import { finishRename, prepareRename } from "../../forge/rename-branch.ts";
import { gitDirectory, repositoryById } from "../../forge/repositories.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { copyCommit } from "../../git/update-refs.ts";
import { Name, Nothing, omittable, Sha } from "../fields.ts";
import { Remark } from "../issues/fields.ts";
import { repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";

const Merged = v.object({ sha: Sha, outcome: v.picklist(["merge", "fast-forward", "none"]) });

export const mergeBranch = repositoryOperation({
  route: "POST /api/repos/branches/merge",
  summary: "Merge a branch, tag or commit into a branch, with a merge commit",
  ability: "repository:push",
  audit: "branch.merged",
  input: v.object({ base: Name, head: Name, message: omittable(Remark) }),
  output: Merged,
  prepare: async (context, { base, head, message = `Merge ${head} into ${base}` }) => {
    const sha = await requireCommit(context.app, context.repository, head);
    return prepareBranchMerge(context, { branch: base.replace(/^refs\/heads\//, ""), sha, message });
  },
  commit: (_context, _input, record): BranchMerge => record(),
});

export const syncFork = repositoryOperation({
  route: "POST /api/repos/forks/sync",
  summary: "Bring a fork's branch up to date with the branch of that name in its parent",
  ability: "repository:push",
  audit: "fork.synced",
  input: v.object({ branch: Name }),
  output: Merged,
  prepare: async (context, { branch }) => {
    const { app, actor, repository } = context;
    const parent = repositoryById(app.db, repository.forkOfId ?? 0);
    if (!parent || !can(app.db, actor, parent, "repository:read")) {
      refuse("invalid", `${repository.fullName} is not a fork of a repository that you can read.`);
    }
    const sha = tipOf(app.db, parent, branch);
    if (!sha || !tipOf(app.db, repository, branch)) {
      refuse("not_found", `${repository.fullName} and ${parent.fullName} do not both have a branch ${quote(branch)}.`);
    }
    await copyCommit(gitDirectory(app, repository), gitDirectory(app, parent), sha);
    await shareLfsObjects(app, parent, repository, sha);
    const message = `Merge branch '${parent.owner}:${branch}' into ${branch}`;
    return prepareBranchMerge(context, { branch, sha, message, mayFastForward: true });
  },
  commit: (_context, _input, record): BranchMerge => record(),
});

export const renameBranch = repositoryOperation({
  route: "POST /api/repos/branches/rename",
  summary: "Rename a branch that is not protected. Pull requests into it follow, and those from it are closed",
  ability: "repository:push",
  requires: "repository:push, and repository:settings for the default branch",
  audit: "branch.renamed",
  input: v.object({ branch: Name, name: Name }),
  output: Nothing,
  prepare: (context, { branch, name }) => {
    const { app, actor, repository } = context;
    if (branch === repository.defaultBranch) authorise(app.db, actor, repository, "repository:settings");
    return prepareRename(context, branch, name);
  },
  commit: (context, _input, recordNewBranch) => {
    const rename = recordNewBranch();
    return new FollowUp(() => finishRename(context, rename).then(() => ({})));
  },
});
