// The fixes that can be applied to a pull request now, at their lines in its head.
import type { Pull } from "../../forge/pulls/pulls.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { RangeFollower } from "../../git/follow-lines.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { comparePull } from "../findings/comparison.ts";
import { followToBranch } from "../reports/merge-lines.ts";
import { bindingsOfPull, IS_OF_PULL, isStanding } from "../reports/origin.ts";
import { type Edit, lastLineOf, withinLimits } from "./edits.ts";
import { type Fix, type FixReport, fixesOf } from "./reports.ts";

/** `isCompatible` is false if it changes a line that an earlier one does, so that "apply all" has to leave it out. */
export type Offer = Fix & { source: string; isCompatible: boolean };

export type Offers = {
  /** The names under which something has reported, even if it had nothing to fix. */
  sources: string[];
  offers: Offer[];
  /** Changes that cannot be offered: past a limit, not of text, or to lines that only the base has. */
  omitted: number;
};

export async function offersFor(app: App, repository: Repository, pull: Pull): Promise<Offers> {
  const reports = pull.state === "open" ? reportsFor(app.db, pull) : [];
  const distinct = new Map<string, Offer>();
  // A push's run and the pull request's each make the same report.
  const omittedBy = new Map<string, number>();
  for (const report of reports) {
    const fixes = await wantedFixes(app, repository, pull, report);
    const paths = fixes.flatMap(({ edits }) => edits.map(({ path }) => path));
    const follow = await followToBranch(app, repository, { testedSha: report.testedSha, sha: pull.headSha }, paths);
    let { omitted } = report;
    for (const fix of fixes) {
      const edits = fix.edits.map((edit) => moved(edit, follow));
      if (edits.every((edit) => edit !== undefined)) {
        distinct.getOrInsert(JSON.stringify(edits), { ...fix, edits, source: report.name, isCompatible: true });
      } else omitted++;
    }
    const source = JSON.stringify([report.reporter, report.name]);
    if (report.sha === pull.headSha) omittedBy.set(source, Math.max(omitted, omittedBy.get(source) ?? 0));
  }
  const omitted = omittedBy.values().reduce((sum, each) => sum + each, 0);
  const offers = withinLimits([...distinct.values()], ({ edits }) => edits);
  const sources = [...new Set(reports.filter(({ sha }) => sha === pull.headSha).map(({ name }) => name))];
  return { sources, offers: markClashes(offers), omitted: omitted + distinct.size - offers.length };
}

/** Applying one fix moves the head. The others stay on offer until their job has reported on the new one. */
function reportsFor(db: Db, pull: Pull): FixReport[] {
  const at = (sha: string): FixReport[] => {
    const sql = `SELECT * FROM fix_reports WHERE ${IS_OF_PULL} AND ${isStanding("fix_reports")} ORDER BY id`;
    return db.all(sql, bindingsOfPull(pull, sha));
  };
  const own = at(pull.headSha);
  const earlier = db.column<string>(
    "SELECT DISTINCT sha FROM fixes JOIN fix_reports ON fix_reports.id = reportId WHERE appliedSha = $head",
    { head: pull.headSha },
  );
  if (earlier.length === 0) return own;
  const sql = `SELECT reporter FROM analyses WHERE ${IS_OF_PULL} AND isWhole`;
  const heard = new Set([...own.map(({ reporter }) => reporter), ...db.column<string>(sql, bindingsOfPull(pull))]);
  return [...own, ...earlier.flatMap(at).filter(({ reporter }) => !heard.has(reporter))];
}

/** A scanner's fix is offered only for a finding that the pull request has introduced. */
async function wantedFixes(app: App, repository: Repository, pull: Pull, report: FixReport): Promise<Fix[]> {
  const fixes = fixesOf(app.db, [report]).filter(
    ({ appliedSha }) => appliedSha === null || report.sha === pull.headSha,
  );
  if (!report.analysisId) return fixes;
  const { introduced } = await comparePull(app, repository, pull, report.sha);
  const own = introduced.filter(({ analysisId }) => analysisId === report.analysisId);
  const ids = new Set(own.map(({ findingId }) => findingId));
  return fixes.filter(({ findingId }) => ids.has(findingId ?? 0));
}

function moved(edit: Edit, follow: RangeFollower): Edit | undefined {
  const last = lastLineOf(edit);
  const found = follow.range({ path: edit.path, line: last }, last - edit.line);
  return found && { ...edit, path: found.path, line: edit.line + found.line - last };
}

function markClashes(offers: Offer[]): Offer[] {
  const taken = new Set<string>();
  return offers.map((offer) => {
    const lines = offer.edits.flatMap((edit) => {
      return Array.from(
        { length: lastLineOf(edit) - edit.line + 1 },
        (_, index) => `${edit.line + index} ${edit.path}`,
      );
    });
    const isCompatible = !lines.some((line) => taken.has(line));
    if (isCompatible) for (const line of lines) taken.add(line);
    return { ...offer, isCompatible };
  });
}
