// Builds the commit that would land a pull request on a given parent. Nothing here moves a branch.

import { refuse } from "../../common/refusal.ts";
import { firstLine, shortSha } from "../../common/words.ts";
import { type Commit, listCommits, type Person, readCommit } from "../../git/commits.ts";
import { applyCommit, commitsToReplay, writeCommit } from "../../git/merge.ts";
import type { ChangeContext } from "../change-context.ts";
import { personFor } from "../commit-person.ts";
import { gitDirectory } from "../repositories.ts";
import { type Divergence, findDivergence, mergeDivergence, notItsOwn } from "./divergence.ts";
import { describeConflicts } from "./obstacles.ts";
import { headLabel, type MergeMethod, type Pull } from "./pulls.ts";

const MOST_COMMITS = 250;
const CO_AUTHOR = /^Co-authored-by: (.+)\n?/gim;

export type Landing = { method: MergeMethod; parent: string; message?: string };

/** Refuses, with the reason, if it cannot be done. */
export async function buildLanding(
  context: ChangeContext,
  pull: Pull,
  { method, parent, message }: Landing,
): Promise<string> {
  const directory = gitDirectory(context.app, context.repository);
  const committer = personFor(context.app, context.sender.name);
  const divergence = await findDivergence(directory, parent, pull.headSha, pull);
  const tree = await mergeCleanly(directory, divergence);
  const replay = { divergence, tree, committer };
  if (method === "rebase") {
    return replayCommits(directory, replay, (why) => `It cannot be rebased: ${why}. Merge or squash it instead.`);
  }

  if (method === "merge") {
    // With its head as a parent, commits that have already landed under other ids would come back.
    const head = divergence.inherited ? await replayCommits(directory, replay, cannotLeaveStack) : pull.headSha;
    message ??= mergeMessage(pull);
    return writeCommit(directory, { tree, parents: [parent, head], message, author: committer, committer });
  }
  const commits = await commitsToSquash(directory, pull, divergence);
  const author = { ...(commits[0]?.author ?? committer), date: committer.date };
  message ??= squashMessage(pull, commits);
  return writeCommit(directory, { tree, parents: [parent], message, author, committer });
}

/** What the commit says if nobody writes a message for it. */
export async function usualMessage(directory: string, pull: Pull, method: MergeMethod): Promise<string> {
  if (method !== "squash") return mergeMessage(pull);
  const divergence = await findDivergence(directory, pull.baseSha, pull.headSha, pull);
  return squashMessage(pull, await commitsToSquash(directory, pull, divergence));
}

function mergeMessage(pull: Pull): string {
  return `Merge pull request #${pull.number} from ${headLabel(pull)}\n\n${pull.title}`;
}

async function commitsToSquash(directory: string, pull: Pull, divergence: Divergence): Promise<Commit[]> {
  const range = { from: pull.headSha, not: notItsOwn(divergence), limit: MOST_COMMITS };
  return (await listCommits(directory, range)).filter(({ parents }) => parents.length < 2).reverse();
}

export async function mergeCleanly(directory: string, divergence: Divergence): Promise<string> {
  const { tree, conflicts } = await mergeDivergence(directory, divergence);
  return conflicts.length > 0 ? refuse("conflict", `It conflicts in ${describeConflicts(conflicts)}.`) : tree;
}

function cannotLeaveStack(why: string): string {
  return `Its commits cannot be parted from those that it was stacked on: ${why}. Squash it, or rebase its branch.`;
}

/** Git reads only the last paragraph as trailers, so those whom the commits credit are gathered there. */
function squashMessage({ title, number }: Pull, commits: Commit[]): string {
  const authors = commits.map(({ author }) => `${author.name} <${author.email}>`);
  const credited = commits.flatMap(({ message }) => [...message.matchAll(CO_AUTHOR)].map(([, person]) => person));
  const [, ...others] = new Set([...authors, ...credited]);
  const texts = commits.map(({ message }) => message.replace(CO_AUTHOR, "").trim());
  const details = texts.map((text) => (commits.length > 1 ? `* ${text}` : text)).filter((text) => text !== title);
  const trailers = others.map((person) => `Co-authored-by: ${person}`).join("\n");
  return [`${title} (#${number})`, ...details, trailers].join("\n\n");
}

/** `tree` is what a merge gives, which the replayed commits have to arrive at too. */
type Replay = { divergence: Divergence; tree: string; committer: Person };

/** Copies the head's own commits on to the base, and returns the last. `explain` words a refusal. */
export async function replayCommits(
  directory: string,
  { divergence, tree, committer }: Replay,
  explain: (why: string) => string,
): Promise<string> {
  const { baseSha: parent, headSha } = divergence;
  const read = async (sha: string): Promise<Commit> => (await readCommit(directory, sha)) as Commit;
  const cannot = (why: string): never => refuse("conflict", explain(why));
  const shas = await commitsToReplay(directory, notItsOwn(divergence), headSha);
  if (shas.length > MOST_COMMITS) cannot(`it has more than ${MOST_COMMITS} commits`);

  let tip: Pick<Commit, "sha" | "tree"> = await read(parent);
  for (const sha of shas) {
    const commit = await read(sha);
    const applied = await applyCommit(directory, commit, tip.tree);
    if (applied.conflicts.length > 0) {
      cannot(`${shortSha(sha)} (${firstLine(commit.message)}) conflicts in ${describeConflicts(applied.conflicts)}`);
    }
    if (applied.tree === tip.tree) continue;
    const replayed = { ...commit, tree: applied.tree, parents: [tip.sha], committer };
    tip = { sha: await writeCommit(directory, replayed), tree: applied.tree };
  }
  if (tip.tree !== tree) cannot("its merge commits hold changes of their own");
  return tip.sha === parent ? cannot("the base already has all of its changes") : tip.sha;
}
