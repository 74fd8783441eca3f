// A repository's list of findings: those of some analyses, and on a branch those that it has had and lost.
import { RANKS, type Severity } from "../../common/severities.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import { type ListQuery, type Order, type Page, type PageRequest, selectPage, whereClause } from "../../store/query.ts";
import type { Analysis } from "./analyses.ts";
import { type Instance, type InstanceKey, instancesAt, MESSAGE, PATH } from "./instances.ts";

const MOST_SIGHTINGS = 100;

export const FINDING_STATES = ["open", "dismissed", "fixed"] as const;
export type FindingState = (typeof FINDING_STATES)[number];

/** `fixedOn` is a branch's ref. */
export type Scope = { repositoryId: number; analyses: Analysis[]; fixedOn?: string };

export type FindingFilter = {
  states?: readonly FindingState[];
  /** This or worse. */
  severity?: Severity;
  /** A security severity, or a level. */
  exactSeverity?: Severity;
  tool?: string;
  toolGuid?: string;
  rule?: string;
  path?: string;
  words?: string;
};

/** As on GitHub, one that is dismissed stays so when it goes. */
const STATE = "CASE WHEN dismissalReason NOT NULL THEN 'dismissed' WHEN fixedAt NOT NULL THEN 'fixed' ELSE 'open' END";
const RANK = `CASE severity ${Object.entries(RANKS)
  .map(([name, rank]) => `WHEN '${name}' THEN ${rank}`)
  .join(" ")} END`;
const RULE_NAME = "(SELECT name FROM finding_rules WHERE id = ruleId)";

export const SORTS = {
  severity: RANK,
  created: "findingId",
  updated: "max(findings.createdAt, coalesce(decidedAt, 0), coalesce(fixedAt, 0))",
};

export function stateOf({ dismissalReason, fixedAt }: Instance): FindingState {
  if (dismissalReason) return "dismissed";
  return fixedAt === null ? "open" : "fixed";
}

// Where several categories have a finding, the first of them stands for it.
const IN_SCOPE = `(
    SELECT instances.* FROM json_each($analysisIds) AS own
    CROSS JOIN finding_instances AS instances ON analysisId = own.value
    WHERE own.key = 0 OR NOT EXISTS (
      SELECT 1 FROM json_each($analysisIds) AS other CROSS JOIN finding_instances AS twin
      WHERE other.key < own.key AND twin.analysisId = other.value AND twin.findingId = instances.findingId)
    UNION ALL
    SELECT instances.* FROM analyses
    CROSS JOIN finding_instances AS instances INDEXED BY fixed_instances ON analysisId = analyses.id AND fixedAt NOT NULL
    WHERE repositoryId = $repositoryId AND ref = $fixedOn AND isWhole
  ) AS instances CROSS JOIN findings ON findings.id = findingId`;

type Bound = FindingFilter & { repositoryId: number; analysisIds: number[]; fixedOn?: string };

const FINDINGS: ListQuery<Bound> = {
  select: `SELECT analysisId, findingId FROM ${IN_SCOPE}`,
  filters: {
    repositoryId: "true",
    analysisIds: "true",
    fixedOn: "true",
    states: `${STATE} IN (SELECT value FROM json_each($states))`,
    exactSeverity: "$exactSeverity IN (severity, level)",
    severity: `${RANK} >= ${RANK.replace("severity", () => "$severity")}`,
    tool: "analysisId IN (SELECT id FROM analyses WHERE repositoryId = $repositoryId AND tool = $tool COLLATE NOCASE)",
    toolGuid: "analysisId IN (SELECT id FROM analyses WHERE repositoryId = $repositoryId AND toolGuid = $toolGuid)",
    rule: `${RULE_NAME} = $rule`,
    path: `instr(${PATH}, $path) = 1`,
    words: `instr(lower(${MESSAGE} || ' ' || ${PATH} || ' ' || ${RULE_NAME}), lower($words))`,
  },
  key: "instances.findingId",
};

function bound({ repositoryId, analyses, fixedOn }: Scope, filter: FindingFilter): Bound {
  return { ...filter, repositoryId, analysisIds: analyses.map(({ id }) => id), fixedOn };
}

export function pageOfFindings(
  db: Db,
  scope: Scope,
  filter: FindingFilter,
  request: PageRequest & Order,
): Page<Instance> {
  const page = selectPage<InstanceKey, Bound>(db, FINDINGS, bound(scope, filter), request);
  return { ...page, rows: instancesAt(db, page.rows) };
}

export function countByState(db: Db, scope: Scope, filter: FindingFilter): Record<FindingState, number> {
  const values = bound(scope, { ...filter, states: undefined });
  const columns = FINDING_STATES.map((state) => `count(*) FILTER (WHERE ${STATE} = '${state}') AS ${state}`);
  const sql = `SELECT ${columns} FROM ${IN_SCOPE} ${whereClause(FINDINGS, values)}`;
  return db.get(sql, { ...values, states: undefined, analysisIds: JSON.stringify(values.analysisIds) }) as Record<
    FindingState,
    number
  >;
}

export type Sighting = { instance: Instance; analysis: Analysis; isPresent: boolean };

/** Its latest instance for each ref and category. The default branch's come first, and then the newest. */
export function sightingsOf(db: Db, repository: Repository, findingId: number): Sighting[] {
  const analyses = db.all<Analysis & { isPresent: number }>(
    `SELECT *, iif(branch IS NULL, id = (
       SELECT max(id) FROM analyses AS later WHERE isWhole AND (later.repositoryId, later.ref, later.tool, later.category)
         = (seen.repositoryId, seen.ref, seen.tool, seen.category)), isCurrent) AS isPresent
     FROM (
       SELECT analyses.*, row_number() OVER (
         PARTITION BY ref, category ORDER BY isCurrent DESC, fixedAt NOT NULL DESC, id DESC) AS age
       FROM analyses CROSS JOIN finding_instances ON analysisId = analyses.id AND findingId = $findingId
       WHERE repositoryId = $repositoryId AND isWhole
     ) AS seen
     WHERE age = 1 ORDER BY branch IS $branch DESC, isTrusted DESC, isPresent DESC, id DESC LIMIT ${MOST_SIGHTINGS}`,
    { repositoryId: repository.id, branch: repository.defaultBranch, findingId },
  );
  const instances = instancesAt(
    db,
    analyses.map(({ id }) => ({ analysisId: id, findingId })),
  );
  return analyses.map(({ isPresent, ...analysis }, index) => {
    return { analysis, instance: instances[index] as Instance, isPresent: isPresent === 1 };
  });
}
