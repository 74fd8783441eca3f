import type { Repository } from "../forge/repositories.ts";
import type { AnalysisSummary, FindingSummary } from "../operations/findings/shapes.ts";
import { apiUrl, webUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

function githubTool({ tool, tool_version, tool_guid }: AnalysisSummary): Rest<"code-scanning-analysis-tool"> {
  return { name: tool, version: tool_version, guid: tool_guid };
}

/** GitHub's key is the workflow and the job, with which a category begins unless one was chosen. */
function configurationOf({ ref, category, tested_sha }: AnalysisSummary): Rest<"code-scanning-alert-instance"> {
  const analysis_key = /^\.\w+\/workflows\/[^:]+:[^/]+/.exec(category)?.[0] ?? "(default)";
  return { ref, commit_sha: tested_sha, category, analysis_key, environment: "{}" };
}

export function githubAnalysis(
  url: string,
  repository: Repository,
  analysis: AnalysisSummary,
): Rest<"code-scanning-analysis"> {
  const { id, upload, results, rules, warning, created_at } = analysis;
  return {
    ...configurationOf(analysis),
    id,
    url: apiUrl(url, repository, `code-scanning/analyses/${id}`),
    sarif_id: upload,
    tool: githubTool(analysis),
    results_count: results,
    rules_count: rules,
    error: "",
    warning: warning ?? "",
    deletable: true,
    created_at: githubTime(created_at),
  };
}

export function githubAlertInstance(finding: FindingSummary): Rest<"code-scanning-alert-instance"> {
  const { state, message, path, line, end_line, column, end_column } = finding;
  return {
    ...configurationOf(finding.analysis),
    state,
    message: { text: message },
    location: {
      path,
      start_line: line ?? undefined,
      end_line: end_line ?? undefined,
      start_column: column ?? undefined,
      end_column: end_column ?? undefined,
    },
    classifications: [],
  };
}

export function githubAlert(url: string, repository: Repository, finding: FindingSummary): Rest<"code-scanning-alert"> {
  const { number, state, severity, level, rule, dismissal } = finding;
  const api = apiUrl(url, repository, `code-scanning/alerts/${number}`);
  const hasLevelOnly = severity === "error" || severity === "warning" || severity === "note";
  return {
    number,
    url: api,
    html_url: webUrl(url, repository, `findings/${number}`),
    instances_url: `${api}/instances`,
    state,
    created_at: githubTime(finding.created_at),
    updated_at: githubTime(finding.updated_at),
    fixed_at: githubTime(finding.fixed_at),
    dismissed_by: dismissal && githubUser(url, { id: dismissal.by_id, name: dismissal.by }),
    dismissed_at: githubTime(dismissal?.at ?? null),
    dismissed_reason: dismissal?.reason ?? null,
    dismissed_comment: dismissal?.comment ?? null,
    rule: {
      id: rule.id,
      name: rule.id,
      severity: level,
      security_severity_level: hasLevelOnly ? null : severity,
      description: rule.title ?? rule.id,
      tags: rule.tags,
      help: rule.help,
      help_uri: rule.help_url,
    },
    tool: githubTool(finding.analysis),
    most_recent_instance: githubAlertInstance(finding),
  };
}
