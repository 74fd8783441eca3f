// Changes that a job or a scanner proposes. They are kept at their lines in the commit that was tested.
import { refuse } from "../../common/refusal.ts";
import { quote, shortSha } from "../../common/words.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { type App, announce } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { selectIn } from "../../store/query.ts";
import type { ReportOrigin } from "../reports/origin.ts";
import { type Edit, lastLineOf, withinLimits } from "./edits.ts";
import { readSourceFiles } from "./source-files.ts";

export type FixReport = ReportOrigin & { id: number; name: string; analysisId: number | null; omitted: number };

/** Its edits are made together or not at all. */
export type NewFix = { edits: Edit[]; description?: string | null; findingId?: number | null };

export type Fix = Required<NewFix> & { id: number; reportId: number; appliedSha: string | null };

export type Proposal = { name: string; analysisId?: number; fixes: NewFix[]; omitted: number };

/** Replaces what the same job, or another CI, has proposed for the commit under that name. Returns how many are kept. */
export function recordFixes(app: App, origin: ReportOrigin, { name, analysisId, fixes, omitted }: Proposal): number {
  const { db } = app;
  const kept = withinLimits(fixes, ({ edits }) => edits);
  db.transaction(() => {
    if (!analysisId) {
      db.run(
        `DELETE FROM fix_reports WHERE repositoryId = $repositoryId AND sha = $sha AND ref = $ref AND jobId IS $jobId
         AND name = $name AND analysisId IS NULL`,
        { ...origin, name },
      );
    }
    const counts = { omitted: omitted + fixes.length - kept.length, createdAt: app.now() };
    const reportId = db.insert("fix_reports", { ...origin, name, analysisId, ...counts });
    for (const { edits, description, findingId } of kept) {
      db.insert("fixes", { reportId, findingId, description, edits: JSON.stringify(edits) });
    }
    announce(app, `repository:${origin.repositoryId}`);
  });
  return kept.length;
}

export function fixesOf(db: Db, reports: { id: number }[]): Fix[] {
  if (reports.length === 0) return [];
  const ids = reports.map(({ id }) => id);
  const rows = selectIn<Omit<Fix, "edits"> & { edits: string }>(
    db,
    "SELECT * FROM fixes",
    "reportId",
    ids,
    "ORDER BY id",
  );
  return rows.map((row) => ({ ...row, edits: JSON.parse(row.edits) }));
}

export function fixReportsOfJob(db: Db, jobId: number): FixReport[] {
  return db.all("SELECT * FROM fix_reports WHERE jobId = $jobId ORDER BY id", { jobId });
}

/** What a person is shown as removed has to be what would be removed. */
export async function requireApplicable(app: App, repository: Repository, sha: string, edits: Edit[]): Promise<void> {
  const byPath = Map.groupBy(edits, ({ path }) => path);
  const commit = `commit ${shortSha(sha)}`;
  for await (const { path, lines, isExact } of readSourceFiles(gitDirectory(app, repository), sha, [
    ...byPath.keys(),
  ])) {
    for (const edit of byPath.get(path) ?? []) {
      const present = lines.slice(edit.line - 1, lastLineOf(edit));
      if (present.length > 0 && present.join("") === edit.removed && (isExact || !edit.removed.includes("\ufffd")))
        continue;
      refuse("invalid", `The change at ${path}:${edit.line} was not made to ${commit}, which has other lines there.`);
    }
    byPath.delete(path);
  }
  const [missing] = byPath.keys();
  if (missing) refuse("invalid", `The path ${quote(missing)} matches no file of up to 8 MiB in ${commit}.`);
}

export function markApplied(db: Db, ids: number[], sha: string): void {
  const sql = "UPDATE fixes SET appliedSha = $sha WHERE id IN (SELECT value FROM json_each($ids))";
  db.run(sql, { sha, ids: JSON.stringify(ids) });
}
