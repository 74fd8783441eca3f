// Commits, workflow files and plugins are kept for the runs and reviews that refer to them, and go once none does.

import { log, logFault } from "../common/log.ts";
import { HOUR } from "../common/time.ts";
import { inputOf } from "../engine/records/runs.ts";
import { withRepositoryLock } from "../forge/change-context.ts";
import { allRepositories, gitDirectory, type Repository } from "../forge/repositories.ts";
import { listRefs } from "../git/refs.ts";
import { KEPT, updateRefs } from "../git/update-refs.ts";
import type { App } from "../store/app.ts";
import { inSlices } from "../store/batches.ts";
import type { Db } from "../store/database.ts";

// A pass deletes these in one transaction. The next one carries on.
const MOST_VERSIONS_IN_A_PASS = 2000;
// A plugin is stored before the run or the pool that uses it.
const PLUGIN_GRACE = HOUR;

/** What runs refer to in their inputs, where no foreign key can see it. */
type InUse = { commits: Set<string>; versions: Set<string>; plugins: Set<string> };

/** Reading every run takes a while. Those that can have changed meanwhile are read again just before a removal. */
const HAS_BEEN_ACTIVE = "coalesce(finishedAt, $since) >= $since";

const COMMITS_IN_ROWS = `
  SELECT sha FROM runs WHERE repositoryId = $id
  UNION SELECT sha FROM deployments WHERE repositoryId = $id
  UNION SELECT sha FROM merge_queue_entries WHERE repositoryId = $id AND state = 'testing'
  UNION SELECT sha FROM reviews JOIN issues ON issues.id = issueId WHERE repositoryId = $id
  UNION SELECT headSha FROM pull_versions JOIN issues ON issues.id = issueId WHERE repositoryId = $id AND state = 'open'
  UNION SELECT originalSha FROM threads JOIN issues ON issues.id = issueId WHERE repositoryId = $id
  UNION SELECT anchor ->> '$.originalSha' FROM pending_comments JOIN issues ON issues.id = issueId WHERE repositoryId = $id
  UNION SELECT value FROM pulls JOIN issues ON issues.id = issueId, json_each(json_array(headSha, baseSha, mergeSha))
        WHERE repositoryId = $id`;

export async function removeLeftovers(app: App, stopping?: AbortSignal): Promise<void> {
  const { db } = app;
  const since = app.now();
  const inUse: InUse = { commits: new Set(), versions: new Set(), plugins: new Set() };
  let commits = 0;
  for (const repository of allRepositories(db)) {
    if (stopping?.aborted) return;
    const runIds = db.column<number>("SELECT id FROM runs WHERE repositoryId = $id", { id: repository.id });
    await inSlices(runIds, (runId) => noteUses(db, runId, inUse));
    try {
      commits += await withRepositoryLock(app, repository, () => releaseCommits(app, repository, inUse, since));
    } catch (error) {
      logFault(`releasing the commits of ${repository.fullName}`, error);
    }
  }
  const versions = db.transaction(() => removeVersions(db, inUse, since));
  const plugins = removePlugins(db, inUse, since);
  if (commits + versions + plugins === 0) return;
  log("info", "removed what nothing refers to", { commits, workflow_files: versions, plugins });
}

function noteUses(db: Db, runId: number, { commits, versions, plugins }: InUse): void {
  if (!db.get("SELECT 1 FROM run_inputs WHERE runId = $runId", { runId })) return;
  const { checkoutSha, sources } = inputOf(db, { id: runId });
  if (checkoutSha) commits.add(checkoutSha);
  for (const source of sources) {
    commits.add(source.sha);
    versions.add(source.version);
    for (const plugin of Object.values(source.plugins ?? {})) {
      if (typeof plugin !== "string") plugins.add(plugin.digest);
    }
  }
}

/** Only the refs go. Git removes the commits when it next repacks, if nothing else leads to them. */
async function releaseCommits(app: App, repository: Repository, inUse: InUse, since: number): Promise<number> {
  const { db } = app;
  const { id } = repository;
  const directory = gitDirectory(app, repository);
  const kept = await listRefs(directory, { prefixes: [KEPT] });
  const sql = `SELECT id FROM runs WHERE repositoryId = $id AND ${HAS_BEEN_ACTIVE}`;
  for (const runId of db.column<number>(sql, { id, since })) noteUses(db, runId, inUse);
  const inRows = new Set(db.column<string>(COMMITS_IN_ROWS, { id }));
  // A mirror's staged refs are under the same prefix, by their names.
  const spare = [...kept].filter(([ref, sha]) => ref === KEPT + sha && !inRows.has(sha) && !inUse.commits.has(sha));
  const deletions = spare.map(([ref]): [string, null] => [ref, null]);
  if (deletions.length > 0) await updateRefs(directory, deletions);
  return deletions.length;
}

function removeVersions(db: Db, inUse: InUse, since: number): number {
  const active = db.column<number>(`SELECT id FROM runs WHERE ${HAS_BEEN_ACTIVE}`, { since });
  for (const runId of active) noteUses(db, runId, inUse);
  const notCurrent = db.column<string>("SELECT digest FROM workflow_versions EXCEPT SELECT version FROM workflows");
  const spare = notCurrent.filter((digest) => !inUse.versions.has(digest)).slice(0, MOST_VERSIONS_IN_A_PASS);
  const sql = "DELETE FROM workflow_versions WHERE digest IN (SELECT value FROM json_each($digests))";
  return db.run(sql, { digests: JSON.stringify(spare) });
}

function removePlugins(db: Db, inUse: InUse, since: number): number {
  return db.run(
    `DELETE FROM plugin_files
     WHERE storedAt < $before
       AND digest NOT IN (SELECT value FROM json_each($used))
       AND digest NOT IN (SELECT attachment -> 'plugin' ->> 'digest' FROM pool_plugins)`,
    { before: since - PLUGIN_GRACE, used: JSON.stringify([...inUse.plugins]) },
  );
}
