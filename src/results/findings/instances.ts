// An instance is a finding as one analysis has it.
import { Pacer } from "../../common/pacing.ts";
import type { FindingLevel, Severity } from "../../common/severities.ts";
import type { Db } from "../../store/database.ts";
import { loadMany } from "../../store/query.ts";
import type { FindingLocation, Keys, ScannedRule } from "./scans.ts";

const ROWS_AT_ONCE = 2000;

export const DISMISSAL_REASONS = ["false positive", "won't fix", "used in tests", "mitigated"] as const;
export type DismissalReason = (typeof DISMISSAL_REASONS)[number];

export type Instance = Keys &
  FindingLocation & {
    analysisId: number;
    findingId: number;
    ruleId: number;
    level: FindingLevel;
    severity: Severity;
    message: string;
    /** Lists of `FlowStep`, as JSON. */
    flows: string | null;
    fixedAt: number | null;
    // The rest are the finding's.
    number: number;
    createdAt: number;
    decidedAt: number | null;
    dismissedBy: string | null;
    dismissedById: number | null;
    dismissalReason: DismissalReason | null;
    dismissalComment: string | null;
  };

/** What is written of one, besides its analysis. */
export const INSTANCE_FIELDS = `findingId, exactKey, looseKey, ruleId, level, severity, ownPath, ownMessage, isInTree,
                                line, endLine, startColumn, endColumn, flows`;

export const PATH = "coalesce(ownPath, findings.path)";
export const MESSAGE = "coalesce(ownMessage, findings.message)";
const INSTANCES = "finding_instances AS instances CROSS JOIN findings ON findings.id = findingId";

const INSTANCE_COLUMNS = `
  analysisId, findingId, instances.exactKey, instances.looseKey, ruleId, level, severity, ${PATH} AS path,
  ${MESSAGE} AS message, isInTree, line, endLine, startColumn, endColumn, flows, fixedAt, number, findings.createdAt,
  decidedAt, dismissedBy, dismissedById, dismissalReason, dismissalComment`;

export type InstanceKey = Pick<Instance, "analysisId" | "findingId">;

/** Every instance of the analyses, read a part at a time. `columns` must come from our code. */
export async function readInstances<Row>(
  db: Db,
  analyses: { id: number }[],
  columns: string,
): Promise<(Row & InstanceKey)[]> {
  const sql = `SELECT analysisId, findingId, ${columns} FROM ${INSTANCES}
               WHERE analysisId = $id AND findingId > $after ORDER BY findingId LIMIT ${ROWS_AT_ONCE}`;
  const rows: (Row & InstanceKey)[] = [];
  const pacer = new Pacer();
  for (const { id } of analyses) {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const part: typeof rows = db.all(sql, { id, after });
      rows.push(...part);
      after = part[ROWS_AT_ONCE - 1]?.findingId;
      if (pacer.isDue) await pacer.pause();
    }
  }
  return rows;
}

/** In the order of the keys. */
export function instancesAt(db: Db, keys: InstanceKey[]): Instance[] {
  return db.all(
    `SELECT ${INSTANCE_COLUMNS} FROM json_each($keys) AS wanted CROSS JOIN ${INSTANCES}
     WHERE analysisId = wanted.value ->> 0 AND findingId = wanted.value ->> 1 ORDER BY wanted.key`,
    { keys: JSON.stringify(keys.map(({ analysisId, findingId }) => [analysisId, findingId])) },
  );
}

export function rulesById(db: Db, ids: number[]): Map<number, ScannedRule> {
  type Row = Omit<ScannedRule, "tags"> & { id: number; tags: string };
  const rows = loadMany<Row>(db, "SELECT id, name, title, help, helpUrl, tags FROM finding_rules", "id", ids);
  return new Map([...rows.values()].map(({ id, tags, ...rule }) => [id, { ...rule, tags: JSON.parse(tags) }]));
}

export function dismissedFindings(db: Db, repositoryId: number): Set<number> {
  const sql = "SELECT id FROM findings WHERE repositoryId = $repositoryId AND dismissalReason NOT NULL";
  return new Set(db.column<number>(sql, { repositoryId }));
}
