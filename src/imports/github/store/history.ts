// Branches and tags. One that has moved only at the source follows it, and one that has moved on both sides stays.
import { refuse } from "../../../common/refusal.ts";
import { quote, shortSha } from "../../../common/words.ts";
import { withRepositoryLock } from "../../../forge/change-context.ts";
import { recompare } from "../../../forge/pulls/comparison.ts";
import { openPullsFrom, openPullsInto, type Pull } from "../../../forge/pulls/pulls.ts";
import { knownRefs, moveRefsQuietly, prepareDefaultBranch, tipOf } from "../../../forge/refs.ts";
import { gitDirectory, requireRepository } from "../../../forge/repositories.ts";
import type { RefCommand } from "../../../git/packets.ts";
import { typesOf } from "../../../git/packs.ts";
import { BRANCHES, branchOf, isAncestor, NO_COMMIT, shortName } from "../../../git/refs.ts";
import { applyChange } from "../../../store/changes.ts";
import type { ImportContext } from "./import-context.ts";
import { originOf } from "./issues.ts";
import { judge, type Verdict } from "./ledger.ts";

type Refs = Map<string, string>;

/** `ours` and `theirs` are `NO_COMMIT` where that side lacks the ref. `agreed` is undefined for one that 0.1.0 brought. */
type Sides = { ref: string; agreed: string | undefined; ours: string; theirs: string };

/** Begins an import, or takes one up again. `source` is the repository's id on its host. */
export function admitSource(importing: ImportContext, source: string, isPrivate: boolean): void {
  const { app, repository } = importing;
  if (isPrivate && !repository.isPrivate) {
    refuse("conflict", `The source is private and ${repository.fullName} is public. Make it private, or name another.`);
  }
  if (importing.has("source", source)) return;
  const sql = `SELECT 1 FROM refs WHERE repositoryId = $id UNION SELECT 1 FROM issues WHERE repositoryId = $id
               UNION SELECT 1 FROM imported WHERE repositoryId = $id AND kind <> 'person'`;
  if (app.db.get(sql, { id: repository.id })) {
    refuse(
      "conflict",
      `${repository.fullName} is in use, and did not come from this source. Give another with --repo.`,
    );
  }
  importing.save("source", source, 0);
}

export async function requireObjectsSent({ app, repository }: ImportContext, theirs: Refs): Promise<void> {
  const ours = knownRefs(app.db, repository);
  const different = [...theirs].filter(([ref, sha]) => ours.get(ref) !== sha);
  const shas = different.map(([, sha]) => sha);
  const types = await typesOf(gitDirectory(app, repository), shas);
  for (const [ref, sha] of different) {
    if (branchOf(ref) ? types.get(sha) !== "commit" : !types.has(sha)) refuse("invalid", `${ref} has not been sent.`);
  }
}

/** A branch that has only grown on both sides, one side's commits being among the other's, is no conflict. */
async function judgeRef(directory: string, { ref, agreed, ours, theirs }: Sides): Promise<Verdict> {
  const verdict = judge(agreed, ours, theirs);
  if (verdict !== "conflict") return verdict;
  if (agreed === undefined && (ours === NO_COMMIT || theirs === NO_COMMIT)) return "keep";
  if (!branchOf(ref) || ours === NO_COMMIT || theirs === NO_COMMIT) return verdict;
  const grew = async (from: string, to: string): Promise<boolean> => {
    const isNewHere = agreed === undefined || agreed === NO_COMMIT;
    return (await isAncestor(directory, from, to)) && (isNewHere || (await isAncestor(directory, agreed, from)));
  };
  if (await grew(ours, theirs)) return "take";
  return (await grew(theirs, ours)) ? "agree" : "conflict";
}

function describeRef(ref: string): string {
  return `The ${branchOf(ref) ? "branch" : "tag"} ${quote(shortName(ref))}`;
}

function openedHere(importing: ImportContext, pulls: Pull[]): Pull[] {
  return pulls.filter(({ id }) => originOf(importing, id) === "here");
}

/** Why a branch that the source has deleted is needed here, if it is. */
function whyNeeded(importing: ImportContext, ref: string): string | undefined {
  const { db } = importing.app;
  const repository = requireRepository(db, importing.repository.id);
  const branch = branchOf(ref);
  if (!branch) return undefined;
  if (branch === repository.defaultBranch) return "is the default branch here";
  const pulls = [...openPullsFrom(db, repository, branch), ...openPullsInto(db, repository, branch)];
  return openedHere(importing, pulls).length > 0 ? "a pull request that was opened here uses it" : undefined;
}

/** With `prune`, `theirs` is all that the source has, and so says what it has deleted. */
export async function storeRefs(
  importing: ImportContext,
  theirs: Refs,
  { defaultBranch, prune }: { defaultBranch: string; prune: boolean },
): Promise<void> {
  const { app, repository } = importing;
  const directory = gitDirectory(app, repository);
  const ours = knownRefs(app.db, repository);
  const earlier = importing.marks("ref");
  const moves: RefCommand[] = [];
  const settled: Refs = new Map();
  for (const ref of new Set([...theirs.keys(), ...(prune ? earlier.keys() : [])])) {
    const agreed = earlier.has(ref) ? earlier.get(ref) || undefined : NO_COMMIT;
    const sides = { ref, agreed, ours: ours.get(ref) ?? NO_COMMIT, theirs: theirs.get(ref) ?? NO_COMMIT };
    const verdict = await judgeRef(directory, sides);
    if (verdict === "take") moves.push({ ref, before: sides.ours, after: sides.theirs });
    else if (verdict === "agree" && agreed !== sides.theirs) settled.set(ref, sides.theirs);
    else if (verdict === "conflict") {
      const [here, there] = [sides.ours, sides.theirs].map((sha) =>
        sha === NO_COMMIT ? "gone" : `at ${shortSha(sha)}`,
      );
      importing.conflict(`${describeRef(ref)} changed on both sides: it is ${here} here, and ${there} at the source.`);
    }
  }
  app.db.transaction(() => agreeOn(importing, settled));

  // A deletion can make room for a name, as from a to a/b. The default branch has to be replaced before it can go.
  const isDeletion = ({ after }: RefCommand): boolean => after === NO_COMMIT;
  const [first, last] = [true, false].map((isFree) => {
    return moves.filter((move) => isDeletion(move) && !whyNeeded(importing, move.ref) === isFree);
  }) as [RefCommand[], RefCommand[]];
  await applyMoves(importing, first);
  await applyMoves(
    importing,
    moves.filter((move) => !isDeletion(move)),
  );
  await followDefaultBranch(importing, defaultBranch);
  for (const move of last) {
    const need = whyNeeded(importing, move.ref);
    if (need) importing.conflict(`${describeRef(move.ref)} was deleted at the source, but ${need}.`);
    else await applyMoves(importing, [move]);
  }
  await withRepositoryLock(app, repository, () => followHeads(importing));
}

function agreeOn(importing: ImportContext, refs: Iterable<[ref: string, sha: string]>): void {
  for (const [ref, sha] of refs) {
    if (sha === NO_COMMIT) importing.forget("ref", ref);
    else importing.save("ref", ref, 0, { mark: sha });
  }
}

async function applyMoves(importing: ImportContext, moves: RefCommand[]): Promise<void> {
  const { app, repository } = importing;
  if (moves.length === 0) return;
  if (!(await moveRefsQuietly(app, repository, moves))) {
    // One is in the way of another, or has just been pushed to. Halving finds it.
    const half = Math.ceil(moves.length / 2);
    if (moves.length > 1)
      for (const part of [moves.slice(0, half), moves.slice(half)]) await applyMoves(importing, part);
    else
      importing.conflict(`${describeRef(String(moves[0]?.ref))} cannot be set: a name or a push here is in its way.`);
    return;
  }
  app.db.transaction(() => {
    agreeOn(
      importing,
      moves.map(({ ref, after }) => [ref, after]),
    );
  });
  for (const { ref, before, after } of moves) {
    if (before === NO_COMMIT) importing.count("added", "ref");
    else if (after === NO_COMMIT) {
      importing.count("removed", "ref");
      importing.note(`${describeRef(ref)} was deleted at the source, and now here. It was at ${before}.`);
    } else {
      importing.count("changed", "ref");
      if (branchOf(ref) && (await isAncestor(gitDirectory(app, repository), before, after))) continue;
      importing.note(`${describeRef(ref)} was forced at the source, and now here. It was at ${before}.`);
    }
  }
}

/** Setting it, even to what it was, has its workflows read again. */
async function followDefaultBranch(importing: ImportContext, theirs: string): Promise<void> {
  const { app } = importing;
  const repository = requireRepository(app.db, importing.repository.id);
  if (!tipOf(app.db, repository, theirs)) return;
  const entry = importing.entry("default branch", "");
  const agreed = entry?.agreed.mark ?? repository.defaultBranch;
  const verdict = judge(agreed, repository.defaultBranch, theirs);
  if (verdict === "conflict") importing.conflict("The default branch changed on both sides.");
  const branch = verdict === "take" ? theirs : repository.defaultBranch;
  const tip = tipOf(app.db, repository, branch);
  if (!tip || (entry?.agreed.tip === tip && verdict !== "take")) return;
  await applyChange(app, async (preparation) => {
    const change = await prepareDefaultBranch(preparation, repository, branch, importing.importer.id);
    return () => {
      change();
      importing.save("default branch", "", 0, { mark: verdict === "conflict" ? agreed : theirs, tip });
    };
  });
}

/** No push tells the pull requests that were opened here. Those that were imported follow their own records. */
async function followHeads(importing: ImportContext): Promise<void> {
  const { app, repository } = importing;
  const branches = app.db.column<string>(
    `SELECT DISTINCT headBranch FROM pulls JOIN issues ON issues.id = issueId
     JOIN refs ON refs.repositoryId = $id AND name = $prefix || headBranch
     WHERE headRepositoryId = $id AND state = 'open' AND sha <> headSha`,
    { id: repository.id, prefix: BRANCHES },
  );
  for (const branch of branches) {
    for (const pull of openedHere(importing, openPullsFrom(app.db, repository, branch))) {
      const [baseSha, headSha] = [pull.baseBranch, branch].map((name) => tipOf(app.db, repository, name));
      if (pull.repositoryId !== repository.id || !baseSha || !headSha) continue;
      await recompare(app, repository, pull, { baseSha, headSha });
    }
  }
}
