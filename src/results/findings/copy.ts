// For a job that is not run, because an earlier one has passed with the same inputs.
import { repositoryById } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import { fixesOf, fixReportsOfJob, recordFixes } from "../fixes/reports.ts";
import type { ReportOrigin } from "../reports/origin.ts";
import { type Analysis, analysesOfJobs, withFindingsLock } from "./analyses.ts";
import { announceFindings } from "./check.ts";
import { publishAnalysis } from "./history.ts";
import { INSTANCE_FIELDS } from "./instances.ts";

declare module "../../store/outbox.ts" {
  interface Events {
    "findings.copied": { jobId: number };
  }
}

/**
 * Records an attempt's findings and fixes as if another job had reported them: `to` is that one's `originOfJob`. The files
 * must be the same in the two commits that were tested. Call it in a transaction.
 */
export function copyFindingsAndFixes(app: App, fromJobId: number, to: ReportOrigin): void {
  const copies = new Map(analysesOfJobs(app.db, [fromJobId]).map((each) => [each.id, copyAnalysis(app, each, to)]));
  for (const { id, name, omitted, analysisId: original } of fixReportsOfJob(app.db, fromJobId)) {
    const analysisId = copies.get(original ?? 0);
    if (analysisId || !original) recordFixes(app, to, { name, omitted, analysisId, fixes: fixesOf(app.db, [{ id }]) });
  }
  if (copies.size === 0) return;
  if (to.branch && to.jobId) app.outbox.emit(to.repositoryId, "findings.copied", { jobId: to.jobId });
  announceFindings(app, to.repositoryId, to);
}

function copyAnalysis({ db, now }: App, original: Analysis, to: ReportOrigin): number {
  const { id, tool, toolVersion, toolGuid, category, results, rules, warning } = original;
  const createdAt = now();
  const copy = db.insert("analyses", {
    ...{ ...to, tool, toolVersion, toolGuid, category, results, rules, warning },
    ...{ uploadId: crypto.randomUUID(), isWhole: true, createdAt, agedFrom: createdAt },
  });
  db.run(
    `INSERT INTO finding_instances (analysisId, ${INSTANCE_FIELDS})
     SELECT $copy, ${INSTANCE_FIELDS} FROM finding_instances WHERE analysisId = $id`,
    { id, copy },
  );
  db.run(
    "UPDATE finding_rules SET usedAt = $createdAt WHERE id IN (SELECT ruleId FROM finding_instances WHERE analysisId = $id)",
    { id, createdAt },
  );
  return copy;
}

/** Bringing a branch's list and history up to date needs git and many transactions, so it follows the copy. */
export function publishCopies(app: App, repositoryId: number, jobId: number): Promise<void> {
  return withFindingsLock(app, repositoryId, async () => {
    const repository = repositoryById(app.db, repositoryId);
    for (const analysis of analysesOfJobs(app.db, [jobId])) {
      if (repository && !analysis.isCurrent) await publishAnalysis(app, repository, analysis);
    }
  });
}
