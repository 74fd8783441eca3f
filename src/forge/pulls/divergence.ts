// Where a pull request's own work starts. One that was stacked on another still has that one's commits after a squash or a
// rebase has landed them under other ids. They are treated as the base's, so its branch need not be rewritten.
import { type Commit, listCommits, mergeBase, readCommit } from "../../git/commits.ts";
import { type MergedTree, mergeTrees, writeCommit } from "../../git/merge.ts";
import { isAncestor } from "../../git/refs.ts";
import type { Inheritance, Pull } from "./pulls.ts";

export type Divergence = {
  baseSha: string;
  headSha: string;
  /** Where the diff starts. Undefined if the two have no history in common. */
  forkPoint: string | undefined;
  /** The last of the head's commits that the base has only under another id. */
  inherited: string | undefined;
};

export async function findDivergence(
  directory: string,
  baseSha: string,
  headSha: string,
  { inheritedSha, inheritedAs }: Partial<Inheritance> = {},
): Promise<Divergence> {
  const plain = { baseSha, headSha, forkPoint: await mergeBase(directory, baseSha, headSha), inherited: undefined };
  // Against a base on which they have not landed, they are part of what it proposes.
  if (!inheritedSha || !inheritedAs || !(await isAncestor(directory, inheritedAs, baseSha))) return plain;
  const inherited = await mergeBase(directory, inheritedSha, headSha);
  if (!inherited || (await isAncestor(directory, inherited, baseSha))) return plain;
  const hasMergedBase = await isAncestor(directory, inheritedAs, headSha);
  return { ...plain, inherited, forkPoint: hasMergedBase ? plain.forkPoint : inherited };
}

/** The head's own commits are those that none of these has. */
export function notItsOwn({ baseSha, inherited }: Divergence): string[] {
  return inherited ? [baseSha, inherited] : [baseSha];
}

/** The base with the head's diff applied. */
export async function mergeDivergence(directory: string, divergence: Divergence): Promise<MergedTree> {
  const { baseSha, headSha, forkPoint, inherited } = divergence;
  if (!inherited || forkPoint !== inherited) return mergeTrees(directory, baseSha, headSha);
  // Before 2.40 merge-tree cannot be told the merge base, so it gets the base's files on top of that commit.
  const base = (await readCommit(directory, baseSha)) as Commit;
  const standIn = await writeCommit(directory, { ...base, parents: [inherited], message: "Stand-in" });
  return mergeTrees(directory, standIn, headSha);
}

export const MOST_COMMITS_LISTED = 250;

/** The latest, oldest first. */
export async function commitsOfPull(directory: string, pull: Pull): Promise<Commit[]> {
  const not = notItsOwn(await findDivergence(directory, pull.baseSha, pull.headSha, pull));
  return (await listCommits(directory, { from: pull.headSha, not, limit: MOST_COMMITS_LISTED })).reverse();
}
