import { refuse } from "../../../common/refusal.ts";
import { count } from "../../../common/words.ts";
import { adoptRefs, knownRefs, prepareDefaultBranch } from "../../../forge/refs.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { typesOf } from "../../../git/packs.ts";
import { BRANCHES, branchOf, shortName } from "../../../git/refs.ts";
import { updateRefs } from "../../../git/update-refs.ts";
import { applyChange } from "../../../store/changes.ts";
import type { ImportContext } from "./import-context.ts";

const MOST_REFS_NAMED = 10;

/** Begins an import, or takes one up again. `source` is the repository's id on its host. */
export function admitSource(importing: ImportContext, source: string, isPrivate: boolean): void {
  const { app, repository } = importing;
  if (isPrivate && !repository.isPrivate) {
    refuse("conflict", `The source is private and ${repository.fullName} is public. Make it private, or name another.`);
  }
  if (importing.has("source", source)) return;
  const sql = `SELECT 1 FROM refs WHERE repositoryId = $id UNION SELECT 1 FROM issues WHERE repositoryId = $id
               UNION SELECT 1 FROM imported WHERE repositoryId = $id`;
  if (app.db.get(sql, { id: repository.id })) {
    refuse(
      "conflict",
      `${repository.fullName} is in use, and did not come from this source. Give another with --repo.`,
    );
  }
  importing.record("source", source);
}

function freshRefs(importing: ImportContext, theirs: Map<string, string>): Map<string, string> {
  const ours = knownRefs(importing.app.db, importing.repository);
  return new Map([...theirs].filter(([ref]) => !ours.has(ref) && !importing.has("ref", ref)));
}

export async function requireObjectsSent(importing: ImportContext, theirs: Map<string, string>): Promise<void> {
  const fresh = freshRefs(importing, theirs);
  const types = await typesOf(gitDirectory(importing.app, importing.repository), [...fresh.values()]);
  for (const [ref, sha] of fresh) {
    if (branchOf(ref) ? types.get(sha) !== "commit" : !types.has(sha)) refuse("invalid", `${ref} has not been sent.`);
  }
}

export async function storeRefs(
  importing: ImportContext,
  theirs: Map<string, string>,
  defaultBranch: string,
): Promise<void> {
  const { app, repository } = importing;
  const directory = gitDirectory(app, repository);
  const ours = knownRefs(app.db, repository);
  const fresh = freshRefs(importing, theirs);
  // The rows come first: after a crash, a ref that only git knew of would be taken for a push, and start runs.
  app.db.transaction(() => adoptRefs(app.db, repository.id, fresh));
  await updateRefs(directory, fresh).catch((error) => {
    const sql = "DELETE FROM refs WHERE repositoryId = $id AND name IN (SELECT value FROM json_each($names))";
    app.db.run(sql, { id: repository.id, names: JSON.stringify([...fresh.keys()]) });
    refuse("conflict", `The branches and tags cannot be created. ${error.message}`);
  });
  if (repository.pushedAt === null && theirs.has(BRANCHES + defaultBranch)) {
    await applyChange(app, (preparation) =>
      prepareDefaultBranch(preparation, repository, defaultBranch, importing.importer.id),
    );
  }
  app.db.transaction(() => {
    for (const ref of fresh.keys()) importing.record("ref", ref);
    if (theirs.size > 0) app.db.update("repositories", { id: repository.id, pushedAt: null }, { pushedAt: app.now() });
  });

  const different = [...theirs].filter(([ref, sha]) => (ours.get(ref) ?? sha) !== sha).map(([ref]) => shortName(ref));
  if (different.length === 0) return;
  const named = different.slice(0, MOST_REFS_NAMED).join(", ");
  importing.note(`${count(different.length, "ref differs", "refs differ")} from GitHub's: ${named}. Push to move one.`);
}
