// Builds the commit that would land a pull request on a given parent. Nothing here moves a branch.

import { refuse } from "../../common/refusal.ts";
import { firstLine } from "../../common/words.ts";
import { type Commit, listCommits, type Person, readCommit } from "../../git/commits.ts";
import { applyCommit, commitsToReplay, mergeTrees, writeCommit } from "../../git/merge.ts";
import type { ChangeContext } from "../change-context.ts";
import { gitDirectory } from "../repositories.ts";
import { personFor } from "./comparison.ts";
import { describeConflicts } from "./obstacles.ts";
import { headLabel, type MergeMethod, type Pull } from "./pulls.ts";

const MOST_COMMITS = 250;

export type Landing = { method: MergeMethod; parent: string; message?: string };

/** Refuses, with the reason, if it cannot be done. */
export async function buildLanding(
  context: ChangeContext,
  pull: Pull,
  { method, parent, message }: Landing,
): Promise<string> {
  const directory = gitDirectory(context.app, context.repository);
  const committer = personFor(context.app, context.sender.name);
  const { tree, conflicts } = await mergeTrees(directory, parent, pull.headSha);
  if (conflicts.length > 0) refuse("conflict", `It conflicts in ${describeConflicts(conflicts)}.`);
  if (method === "rebase") return rebase(directory, pull, { parent, tree, committer });

  if (method === "merge") {
    message ??= `Merge pull request #${pull.number} from ${headLabel(pull)}\n\n${pull.title}`;
    return writeCommit(directory, { tree, parents: [parent, pull.headSha], message, author: committer, committer });
  }
  const range = { from: pull.headSha, not: [parent], limit: MOST_COMMITS };
  const commits = (await listCommits(directory, range)).filter(({ parents }) => parents.length < 2).reverse();
  const author = { ...(commits[0]?.author ?? committer), date: committer.date };
  message ??= squashMessage(pull, commits);
  return writeCommit(directory, { tree, parents: [parent], message, author, committer });
}

function squashMessage({ title, number }: Pull, commits: Commit[]): string {
  const authors = new Set(commits.map(({ author }) => `Co-authored-by: ${author.name} <${author.email}>`));
  const messages = commits.map(({ message }) => (commits.length > 1 ? `* ${message}` : message));
  const details = messages.filter((message) => message !== title);
  return [`${title} (#${number})`, ...details, [...authors].slice(1).join("\n")].join("\n\n");
}

/** `tree` is what a merge gives, which the replayed commits have to arrive at too. */
type Rebase = { parent: string; tree: string; committer: Person };

async function rebase(directory: string, pull: Pull, { parent, tree, committer }: Rebase): Promise<string> {
  const read = async (sha: string): Promise<Commit> => (await readCommit(directory, sha)) as Commit;
  const cannot = (why: string): never =>
    refuse("conflict", `It cannot be rebased: ${why}. Merge or squash it instead.`);
  const shas = await commitsToReplay(directory, parent, pull.headSha);
  if (shas.length > MOST_COMMITS) cannot(`it has more than ${MOST_COMMITS} commits`);

  let tip: Pick<Commit, "sha" | "tree"> = await read(parent);
  for (const sha of shas) {
    const commit = await read(sha);
    const applied = await applyCommit(directory, commit, tip.tree);
    if (applied.conflicts.length > 0) {
      cannot(`${sha.slice(0, 7)} (${firstLine(commit.message)}) conflicts in ${describeConflicts(applied.conflicts)}`);
    }
    if (applied.tree === tip.tree) continue;
    const replayed = { ...commit, tree: applied.tree, parents: [tip.sha], committer };
    tip = { sha: await writeCommit(directory, replayed), tree: applied.tree };
  }
  if (tip.tree !== tree) cannot("its merge commits hold changes of their own");
  return tip.sha === parent ? cannot(`${pull.baseBranch} already has all of its changes`) : tip.sha;
}
