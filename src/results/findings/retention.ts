// Old analyses go, and with the last of them a finding. A branch keeps its current ones, and a dismissal is never swept.
import { DAY, HOUR } from "../../common/time.ts";
import type { App } from "../../store/app.ts";
import { inBatches } from "../../store/batches.ts";
import { deletionSteps } from "../../store/cascade.ts";
import type { Db } from "../../store/database.ts";
import { type Analysis, withFindingsLock } from "./analyses.ts";

// A pass is short, so that the server can stop promptly. The next one carries on.
const MOST_IN_A_PASS = 200;
const BATCH = 5000;

const IS_IN_USE = `
  isCurrent AND EXISTS (SELECT 1 FROM refs WHERE refs.repositoryId = analyses.repositoryId AND refs.name = analyses.ref)
  OR EXISTS (
    SELECT 1 FROM pulls CROSS JOIN issues ON issues.id = issueId
    WHERE headSha = analyses.sha AND issues.repositoryId = analyses.repositoryId AND state = 'open')`;

export async function sweepFindings(app: App, stopping?: AbortSignal): Promise<void> {
  const { db, settings } = app;
  const expired = settings.finding_retention_days > 0 ? app.now() - settings.finding_retention_days * DAY : 0;
  const due = db.all<Analysis>(
    `SELECT * FROM analyses WHERE agedFrom < $abandoned AND (NOT isWhole OR agedFrom < $expired AND NOT (${IS_IN_USE}))
     ORDER BY id LIMIT ${MOST_IN_A_PASS}`,
    { expired, abandoned: app.now() - HOUR },
  );
  for (const analysis of due) if (!stopping?.aborted) await forgetAnalysis(app, analysis);

  const sql = `SELECT id FROM fix_reports WHERE createdAt < $expired AND analysisId IS NULL LIMIT ${MOST_IN_A_PASS}`;
  const values = db.column<number>(sql, { expired });
  await inBatches(db, deletionSteps(db, { table: "fix_reports", column: "id", values }), () => {});
}

// The highest number stays, so that no number is given twice.
const DELETE_ORPHAN = `
  DELETE FROM findings WHERE id = $findingId AND dismissalReason IS NULL
    AND number < (SELECT max(number) FROM findings WHERE repositoryId = $repositoryId)
    AND NOT EXISTS (
      SELECT 1 FROM analyses CROSS JOIN finding_instances ON analysisId = analyses.id AND findingId = $findingId
      WHERE repositoryId = $repositoryId AND tool = $tool)`;

export function forgetAnalysis(app: App, { id, repositoryId, tool }: Analysis): Promise<void> {
  const { db } = app;
  return withFindingsLock(app, repositoryId, async () => {
    db.update("analyses", { id }, { isWhole: false, isCurrent: false });
    for (let ids = nextInstances(db, id); ids.length > 0; ids = nextInstances(db, id)) {
      await inBatches(db, ids, (findingId) => {
        db.run("DELETE FROM finding_instances WHERE analysisId = $id AND findingId = $findingId", { id, findingId });
        db.run(DELETE_ORPHAN, { findingId, repositoryId, tool });
      });
    }
    db.run("DELETE FROM analyses WHERE id = $id", { id });
    db.run(
      `DELETE FROM finding_rules WHERE repositoryId = $repositoryId
       AND NOT EXISTS (SELECT 1 FROM analyses WHERE repositoryId = $repositoryId AND createdAt <= usedAt)`,
      { repositoryId },
    );
  });
}

function nextInstances(db: Db, id: number): number[] {
  return db.column(`SELECT findingId FROM finding_instances WHERE analysisId = $id LIMIT ${BATCH}`, { id });
}
