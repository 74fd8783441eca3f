import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { mergeBase } from "../git/commits.ts";
import { mergeTrees, writeCommit } from "../git/merge.ts";
import { BRANCHES } from "../git/refs.ts";
import type { PreparedChange } from "../store/changes.ts";
import { lockRepository, type PrepareContext } from "./change-context.ts";
import { personFor } from "./commit-person.ts";
import { prepareRefMove } from "./move-ref.ts";
import { describeConflicts } from "./pulls/obstacles.ts";
import { tipOf } from "./refs.ts";
import { gitDirectory } from "./repositories.ts";

/** `sha` is where the branch is afterwards. */
export type BranchMerge = { sha: string; outcome: "merge" | "fast-forward" | "none" };

type MergeRequest = { branch: string; sha: string; message: string; mayFastForward?: boolean };

/** Merges a commit into a branch, as its sender could in a clone and then push. */
export async function prepareBranchMerge(
  context: PrepareContext,
  request: MergeRequest,
): Promise<PreparedChange<BranchMerge>> {
  const { app, repository, sender } = context;
  const { branch, sha, message, mayFastForward } = request;
  const directory = gitDirectory(app, repository);
  await lockRepository(context);
  const before = tipOf(app.db, repository, branch) ?? refuse("not_found", `There is no branch ${quote(branch)}.`);
  const forkPoint =
    (await mergeBase(directory, before, sha)) ?? refuse("conflict", `${branch} has no history in common with ${sha}.`);
  if (forkPoint === sha) return () => ({ sha: before, outcome: "none" });

  const outcome = mayFastForward && forkPoint === before ? "fast-forward" : "merge";
  let after = sha;
  if (outcome === "merge") {
    const { tree, conflicts } = await mergeTrees(directory, before, sha);
    if (conflicts.length > 0)
      refuse("conflict", `Merge conflict in ${describeConflicts(conflicts)}. Merge in a clone, then push.`);
    const author = personFor(app, sender.name);
    after = await writeCommit(directory, { tree, parents: [before, sha], message, author, committer: author });
  }
  const recordMove = await prepareRefMove(context, { ref: BRANCHES + branch, before, after, isDirect: true });
  return () => {
    recordMove();
    return { sha: after, outcome };
  };
}
