// Writing a scan as an analysis, in short transactions.

import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import { inBatches } from "../../store/batches.ts";
import type { Db } from "../../store/database.ts";
import { type NewFix, recordFixes } from "../fixes/reports.ts";
import type { ReportOrigin } from "../reports/origin.ts";
import {
  type Analysis,
  analysesOfJobs,
  analysesOfRef,
  analysesUpTo,
  currentAnalyses,
  seriesOf,
  withFindingsLock,
} from "./analyses.ts";
import { announceFindings } from "./check.ts";
import { publishAnalysis } from "./history.ts";
import { INSTANCE_FIELDS } from "./instances.ts";
import { matchFindings } from "./matching.ts";
import { keyOf, type Scan, type ScannedResult, type ScannedRule } from "./scans.ts";

const INSERT_FINDING = `
  INSERT INTO findings (repositoryId, number, exactKey, looseKey, path, message, createdAt)
  SELECT $repositoryId, coalesce(max(number), 0) + 1, $exactKey, $looseKey, $path, $message, $createdAt
  FROM findings WHERE repositoryId = $repositoryId RETURNING id`;

const INSERT_INSTANCE = `
  INSERT INTO finding_instances (analysisId, ${INSTANCE_FIELDS}) SELECT
    $analysisId, id, $exactKey, $looseKey, $ruleId, $level, $severity, nullif($path, path), nullif($message, message),
    $isInTree, $line, $endLine, $startColumn, $endColumn, $flows
  FROM findings WHERE id = $findingId`;

export type Upload = { id: string; origin: ReportOrigin; scans: Scan[] };

/** A job's upload that has been recorded before, and is being sent again, changes nothing. */
export function recordUpload(app: App, repository: Repository, upload: Upload): Promise<Analysis[]> {
  return withFindingsLock(app, repository.id, async () => {
    const ofJob = analysesOfJobs(app.db, upload.origin.jobId ? [upload.origin.jobId] : []);
    const recorded = ofJob.filter(({ uploadId }) => uploadId === upload.id);
    const others = new Set(ofJob.filter(({ uploadId }) => uploadId !== upload.id).map(seriesOf));
    for (const scan of upload.scans) {
      const named = { ...scan, category: freeCategory(scan, others) };
      if (recorded.some((analysis) => seriesOf(analysis) === seriesOf(named))) continue;
      recorded.push(await recordScan(app, repository, upload, named));
    }
    app.db.transaction(() => announceFindings(app, repository.id, upload.origin));
    return recorded;
  });
}

/** A job that reports twice with one tool has scanned two things, so the second must not replace the first. */
function freeCategory({ tool, category }: Scan, taken: Set<string>): string {
  let free = category;
  for (let part = 2; taken.has(seriesOf({ tool, category: free })); part++) free = `${category} (${part})`.trim();
  return free;
}

async function recordScan(app: App, repository: Repository, upload: Upload, scan: Scan): Promise<Analysis> {
  const { db } = app;
  const { origin } = upload;
  const { rules, results, suppressed: _, ...heading } = scan;
  const { id: repositoryId } = repository;
  const directory = gitDirectory(app, repository);
  const earlier = await earlierAnalyses(app, repository, origin, scan);
  const matches = await matchFindings(db, { repositoryId, directory, testedSha: origin.testedSha, earlier }, results);

  const createdAt = app.now();
  const row = { ...origin, ...heading, uploadId: upload.id, results: results.length, rules: rules.length, createdAt };
  const analysisId = db.insert("analyses", { ...row, agedFrom: createdAt });
  const ruleIds: number[] = [];
  await inBatches(db, rules, (rule) => ruleIds.push(keepRule(db, repositoryId, rule, createdAt)));

  const fixes: NewFix[] = [];
  await inBatches(db, results, (result: ScannedResult) => {
    const { fix, flows, rule, ...columns } = result;
    const [findingId] = matches.has(result)
      ? [matches.get(result)]
      : db.column<number>(INSERT_FINDING, { ...columns, repositoryId, createdAt });
    const instance = { analysisId, findingId, ruleId: ruleIds[rule], flows: flows && JSON.stringify(flows) };
    db.run(INSERT_INSTANCE, { ...columns, ...instance });
    if (fix) fixes.push({ ...fix, findingId });
  });
  if (fixes.length > 0) recordFixes(app, origin, { name: scan.tool, analysisId, fixes, omitted: 0 });

  const analysis: Analysis = { ...row, id: analysisId, isCurrent: 0 };
  await publishAnalysis(app, repository, analysis);
  return analysis;
}

/** Those whose findings this one is likely to share, the likeliest first: its base's or its ancestors', then its ref's. */
async function earlierAnalyses(
  app: App,
  repository: Repository,
  origin: ReportOrigin,
  scan: Scan,
): Promise<Analysis[]> {
  const { db } = app;
  const ofAncestors = await analysesUpTo(db, gitDirectory(app, repository), repository.id, origin.testedSha);
  const all = [
    ...ofAncestors,
    ...(origin.branch ? [] : analysesOfRef(db, repository.id, origin.ref)),
    ...currentAnalyses(db, repository.id, origin.branch ?? repository.defaultBranch),
  ].filter(({ tool }) => tool === scan.tool);
  const distinct = [...new Map(all.map((analysis) => [analysis.id, analysis])).values()];
  return distinct.toSorted((a, b) => Number(b.category === scan.category) - Number(a.category === scan.category));
}

function keepRule(db: Db, repositoryId: number, rule: ScannedRule, usedAt: number): number {
  const { name, title, help, helpUrl, tags } = rule;
  const [id = 0] = db.column<number>(
    `INSERT INTO finding_rules (repositoryId, digest, name, title, help, helpUrl, tags, usedAt)
     VALUES ($repositoryId, $digest, $name, $title, $help, $helpUrl, $tags, $usedAt)
     ON CONFLICT DO UPDATE SET usedAt = $usedAt RETURNING id`,
    { ...rule, repositoryId, digest: keyOf(name, title, help, helpUrl, tags), tags: JSON.stringify(tags), usedAt },
  );
  return id;
}
