// An analysis is what one tool found in one commit. A later one of the same tool and category takes its place.
import { KeyedMutex } from "../../common/keyed-mutex.ts";
import { LruCache } from "../../common/lru-cache.ts";
import { refuse } from "../../common/refusal.ts";
import type { Pull } from "../../forge/pulls/pulls.ts";
import { readAncestry } from "../../git/commits.ts";
import { BRANCHES } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import type { Bit, Db } from "../../store/database.ts";
import { type ListQuery, type Order, type Page, type PageRequest, selectPage } from "../../store/query.ts";
import { bindingsOfPull, IS_OF_PULL, isStanding, type ReportOrigin } from "../reports/origin.ts";

const MOST_ANCESTORS = 500;

export type Analysis = ReportOrigin & {
  id: number;
  uploadId: string;
  tool: string;
  toolVersion: string | null;
  toolGuid: string | null;
  category: string;
  results: number;
  rules: number;
  warning: string | null;
  isCurrent: Bit;
  createdAt: number;
};

const ancestries = new LruCache<string, string>(100);

const SELECT_ANALYSES = "SELECT * FROM analyses WHERE isWhole";

/** As analyses have it. A bare name is a branch's, and a pull request has one ref for all of its own. */
export function fullRef(ref: string): string {
  return ref.startsWith("refs/") ? ref.replace(/^(refs\/pull\/\d+)\/head$/, "$1/merge") : BRANCHES + ref;
}

export function seriesOf({ tool, category }: Pick<Analysis, "tool" | "category">): string {
  return JSON.stringify([tool, category]);
}

/** The last of each tool and category. */
function lastOfEach(analyses: Analysis[]): Analysis[] {
  return [...new Map(analyses.map((analysis) => [seriesOf(analysis), analysis])).values()];
}

export function findAnalysis(db: Db, repositoryId: number, id: number): Analysis {
  const sql = `${SELECT_ANALYSES} AND repositoryId = $repositoryId AND id = $id`;
  return db.get<Analysis>(sql, { repositoryId, id }) ?? refuse("not_found", `This repository has no analysis ${id}.`);
}

/** Those of its tool, category and ref, itself among them. The newest is first. */
export function analysesLike(db: Db, { repositoryId, ref, tool, category }: Analysis): Analysis[] {
  const sql = `${SELECT_ANALYSES} AND repositoryId = $repositoryId AND ref = $ref AND tool = $tool AND category = $category`;
  return db.all(`${sql} ORDER BY id DESC`, { repositoryId, ref, tool, category });
}

export function previousAnalysis(db: Db, analysis: Analysis): Analysis | undefined {
  return analysesLike(db, analysis).find(({ id }) => id < analysis.id);
}

export function analysesOfJobs(db: Db, jobIds: number[]): Analysis[] {
  const sql = `${SELECT_ANALYSES} AND jobId IN (SELECT value FROM json_each($jobIds)) ORDER BY id`;
  return db.all(sql, { jobIds: JSON.stringify(jobIds) });
}

export function currentAnalyses(db: Db, repositoryId: number, branch: string): Analysis[] {
  const sql = `${SELECT_ANALYSES} AND repositoryId = $repositoryId AND ref = $ref AND isCurrent = 1 ORDER BY id`;
  return db.all(sql, { repositoryId, ref: BRANCHES + branch });
}

/** A pull request's own analysis has seen the base too, so it is preferred to its branch's. */
export function analysesOfPull(db: Db, pull: Pull, sha?: string): Analysis[] {
  const sql = `${SELECT_ANALYSES} AND ${IS_OF_PULL} AND ${isStanding("analyses")} ORDER BY pullNumber NOT NULL, id`;
  return lastOfEach(db.all(sql, bindingsOfPull(pull, sha)));
}

/** Of the ref's latest commit that has any, or of the one that is given. */
export function analysesOfRef(db: Db, repositoryId: number, ref: string, sha?: string): Analysis[] {
  const ofRef = "repositoryId = $repositoryId AND ref = $ref";
  const latest = `(SELECT sha FROM analyses WHERE isWhole AND ${ofRef} ORDER BY id DESC LIMIT 1)`;
  const sql = `${SELECT_ANALYSES} AND ${ofRef} AND sha = coalesce($sha, ${latest})`;
  return lastOfEach(db.all(`${sql} AND ${isStanding("analyses")} ORDER BY id`, { repositoryId, ref, sha }));
}

/**
 * For each tool and category, a branch's analysis of the commit, or else of its nearest ancestor that has one. Where a
 * tool has reported on `branch`, its analyses of other branches are left out.
 */
export async function analysesUpTo(
  db: Db,
  directory: string,
  repositoryId: number,
  sha: string,
  branch?: string,
): Promise<Analysis[]> {
  const key = `${directory} ${sha}`;
  const read = async (): Promise<string> =>
    JSON.stringify([...(await readAncestry(directory, sha, MOST_ANCESTORS)).keys()]);
  const shas = await ancestries.load(key, read);
  const analyses = db.all<Analysis>(
    `SELECT analyses.* FROM json_each($shas) AS ancestors
     CROSS JOIN analyses ON repositoryId = $repositoryId AND sha = ancestors.value
     WHERE isWhole AND branch NOT NULL ORDER BY ancestors.key DESC, analyses.id`,
    { repositoryId, shas },
  );
  const toolsOfBranch = new Set(analyses.filter((analysis) => analysis.branch === branch).map(({ tool }) => tool));
  return lastOfEach(analyses.filter((analysis) => analysis.branch === branch || !toolsOfBranch.has(analysis.tool)));
}

/** Whether its tool and category have ever been reported on something other than its branch. */
export function isAlsoRunElsewhere(db: Db, { repositoryId, ref, tool, category }: Analysis): boolean {
  const sql = `${SELECT_ANALYSES} AND repositoryId = $repositoryId AND tool = $tool AND category = $category AND ref <> $ref`;
  return db.get(`${sql} LIMIT 1`, { repositoryId, ref, tool, category }) !== undefined;
}

export type AnalysisFilter = Partial<Pick<Analysis, "tool" | "uploadId" | "ref" | "sha">> & {
  repositoryId: number;
  toolGuid?: string;
  pullNumber?: number;
  jobIds?: number[];
};

const ANALYSES: ListQuery<AnalysisFilter> = {
  select: "SELECT * FROM analyses",
  where: "isWhole",
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    tool: "tool = $tool COLLATE NOCASE",
    toolGuid: "toolGuid = $toolGuid",
    uploadId: "uploadId = $uploadId",
    ref: "ref = $ref",
    sha: "sha = $sha",
    jobIds: "jobId IN (SELECT value FROM json_each($jobIds))",
    pullNumber: "pullNumber = $pullNumber",
  },
  key: "analyses.id",
};

export function pageOfAnalyses(db: Db, filter: AnalysisFilter, request: PageRequest & Order): Page<Analysis> {
  return selectPage(db, ANALYSES, filter, request);
}

export function hasAnalyses(db: Db, repositoryId: number): boolean {
  return db.get("SELECT 1 FROM analyses WHERE repositoryId = $repositoryId", { repositoryId }) !== undefined;
}

const mutex = new KeyedMutex();

/** Recording and forgetting an analysis each take many transactions, so a repository does one at a time. */
export function withFindingsLock<Result>(app: App, repositoryId: number, work: () => Promise<Result>): Promise<Result> {
  return mutex.run(`${app.folder}/${repositoryId}`, work);
}
