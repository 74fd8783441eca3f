// Branches and tags.
import { refuse } from "../../../common/refusal.ts";
import { count } from "../../../common/words.ts";
import { adoptRefs, changeDefaultBranch, knownRefs } from "../../../forge/refs.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { typesOf } from "../../../git/packs.ts";
import { BRANCHES, branchOf, shortName } from "../../../git/refs.ts";
import { updateRefs } from "../../../git/update-refs.ts";
import type { ImportContext } from "./import-context.ts";

const MOST_REFS_NAMED = 10;

/** Begins an import, or takes one up again. `source` is the repository's id on its host. */
export function admitSource(arrival: ImportContext, source: string, isPrivate: boolean): void {
  const { app, repository } = arrival;
  if (isPrivate && !repository.isPrivate) {
    refuse("conflict", `The source is private and ${repository.fullName} is public. Make it private, or name another.`);
  }
  if (arrival.has("source", source)) return;
  const sql = `SELECT 1 FROM refs WHERE repositoryId = $id UNION SELECT 1 FROM issues WHERE repositoryId = $id
               UNION SELECT 1 FROM imported WHERE repositoryId = $id`;
  if (app.db.get(sql, { id: repository.id })) {
    refuse(
      "conflict",
      `${repository.fullName} is in use, and did not come from this source. Give another with --repo.`,
    );
  }
  arrival.record("source", source);
}

export async function storeRefs(
  arrival: ImportContext,
  theirs: Map<string, string>,
  defaultBranch: string,
): Promise<void> {
  const { app, repository } = arrival;
  const directory = gitDirectory(app, repository);
  const ours = knownRefs(app.db, repository);
  const fresh = new Map([...theirs].filter(([ref]) => !ours.has(ref) && !arrival.has("ref", ref)));
  const types = await typesOf(directory, [...fresh.values()]);
  for (const [ref, sha] of fresh) {
    if (branchOf(ref) ? types.get(sha) !== "commit" : !types.has(sha)) refuse("invalid", `${ref} has not been sent.`);
  }

  // The rows come first: after a crash, a ref that only git knew of would be taken for a push, and start runs.
  app.db.transaction(() => adoptRefs(app.db, repository.id, fresh));
  await updateRefs(directory, fresh).catch((error) => {
    const sql = "DELETE FROM refs WHERE repositoryId = $id AND name IN (SELECT value FROM json_each($names))";
    app.db.run(sql, { id: repository.id, names: JSON.stringify([...fresh.keys()]) });
    refuse("conflict", `The branches and tags cannot be created. ${error.message}`);
  });
  if (repository.pushedAt === null && theirs.has(BRANCHES + defaultBranch)) {
    await changeDefaultBranch(app, repository, defaultBranch, arrival.importer.id);
  }
  app.db.transaction(() => {
    for (const ref of fresh.keys()) arrival.record("ref", ref);
    if (theirs.size > 0) app.db.update("repositories", { id: repository.id, pushedAt: null }, { pushedAt: app.now() });
  });

  const different = [...theirs].filter(([ref, sha]) => (ours.get(ref) ?? sha) !== sha).map(([ref]) => shortName(ref));
  if (different.length === 0) return;
  const named = different.slice(0, MOST_REFS_NAMED).join(", ");
  arrival.note(`${count(different.length, "ref differs", "refs differ")} from GitHub's: ${named}. Push to move one.`);
}
