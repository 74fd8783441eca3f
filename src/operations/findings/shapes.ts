import * as v from "valibot";
import { FINDING_LEVELS, SEVERITIES } from "../../common/severities.ts";
import { isoTime } from "../../common/time.ts";
import type { Analysis } from "../../results/findings/analyses.ts";
import { DISMISSAL_REASONS, type Instance, rulesById } from "../../results/findings/instances.ts";
import { FINDING_STATES, stateOf } from "../../results/findings/listing.ts";
import type { ScannedRule } from "../../results/findings/scans.ts";
import { Edit } from "../../results/fixes/edits.ts";
import type { Db } from "../../store/database.ts";
import { loadMany } from "../../store/query.ts";
import { Time } from "../fields.ts";

const Text = v.nullable(v.string());
const Line = v.nullable(v.number());

export const Severity = v.picklist(SEVERITIES);
export const FindingState = v.picklist(FINDING_STATES);
export const DismissalReason = v.picklist(DISMISSAL_REASONS);

export const FindingCounts = v.object({
  new: v.number(),
  fixed: v.number(),
  existing: v.number(),
  dismissed: v.number(),
});

export const AnalysisSummary = v.object({
  id: v.number(),
  upload: v.string(),
  tool: v.string(),
  tool_version: Text,
  tool_guid: Text,
  category: v.string(),
  ref: v.string(),
  sha: v.string(),
  tested_sha: v.pipe(v.string(), v.description("The commit that was scanned. For a pull request, its trial merge.")),
  branch: Text,
  pull: v.nullable(v.number()),
  job: v.nullable(v.number()),
  results: v.number(),
  rules: v.number(),
  warning: Text,
  created_at: Time,
});
export type AnalysisSummary = v.InferOutput<typeof AnalysisSummary>;

export function summariseAnalysis(analysis: Analysis): AnalysisSummary {
  const { id, tool, category, ref, sha, branch, results, rules, warning } = analysis;
  return {
    ...{ id, upload: analysis.uploadId, tool, tool_version: analysis.toolVersion, tool_guid: analysis.toolGuid },
    ...{ category, ref, sha, tested_sha: analysis.testedSha, branch, pull: analysis.pullNumber, job: analysis.jobId },
    ...{ results, rules, warning, created_at: isoTime(analysis.createdAt) },
  };
}

export const FindingSummary = v.object({
  number: v.number(),
  state: FindingState,
  severity: v.pipe(Severity, v.description("Its security severity if it has one, and otherwise its level.")),
  level: v.picklist(FINDING_LEVELS),
  tool: v.string(),
  rule: v.object({ id: v.string(), title: Text, help: Text, help_url: Text, tags: v.array(v.string()) }),
  message: v.string(),
  sha: v.pipe(v.string(), v.description("The commit in which its lines are counted.")),
  path: v.string(),
  in_repository: v.pipe(v.boolean(), v.description("Whether that commit has a file at the path.")),
  line: Line,
  end_line: Line,
  column: Line,
  end_column: Line,
  flows: v.array(v.array(v.object({ path: v.string(), line: Line, message: v.string() }))),
  analysis: AnalysisSummary,
  dismissal: v.nullable(
    v.object({ by: v.string(), by_id: v.number(), at: Time, reason: DismissalReason, comment: Text }),
  ),
  created_at: Time,
  updated_at: Time,
  fixed_at: v.nullable(Time),
});
export type FindingSummary = v.InferOutput<typeof FindingSummary>;

export function summariseFindings(db: Db, instances: Instance[]): FindingSummary[] {
  if (instances.length === 0) return [];
  const rules = rulesById(
    db,
    instances.map(({ ruleId }) => ruleId),
  );
  const analyses = loadMany<Analysis>(
    db,
    "SELECT * FROM analyses",
    "id",
    instances.map(({ analysisId }) => analysisId),
  );
  return instances.map((instance) => {
    return summarise(
      instance,
      rules.get(instance.ruleId) as ScannedRule,
      analyses.get(instance.analysisId) as Analysis,
    );
  });
}

function summarise(instance: Instance, rule: ScannedRule, analysis: Analysis): FindingSummary {
  const { number, severity, level, message, path, line, createdAt, decidedAt, fixedAt, dismissalReason } = instance;
  return {
    ...{ number, state: stateOf(instance), severity, level, tool: analysis.tool },
    rule: { id: rule.name, title: rule.title, help: rule.help, help_url: rule.helpUrl, tags: rule.tags },
    ...{ message, sha: analysis.testedSha, path, in_repository: instance.isInTree === 1 },
    ...{ line, end_line: instance.endLine, column: instance.startColumn, end_column: instance.endColumn },
    flows: JSON.parse(instance.flows ?? "[]"),
    analysis: summariseAnalysis(analysis),
    dismissal: dismissalReason && {
      by: instance.dismissedBy ?? "",
      by_id: instance.dismissedById ?? 0,
      at: isoTime(decidedAt ?? createdAt),
      reason: dismissalReason,
      comment: instance.dismissalComment,
    },
    created_at: isoTime(createdAt),
    updated_at: isoTime(Math.max(createdAt, decidedAt ?? 0, fixedAt ?? 0)),
    fixed_at: isoTime(fixedAt),
  };
}

export const SuggestedFix = v.object({
  id: v.number(),
  source: v.string(),
  description: v.nullable(v.string()),
  edits: v.array(v.object({ ...Edit.entries, end_line: v.number() })),
  compatible: v.pipe(v.boolean(), v.description("False if it changes a line that an earlier one does.")),
});
