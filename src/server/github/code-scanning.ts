// Findings, which GitHub calls code scanning alerts.

import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import type { Json } from "../../common/json.ts";
import { Refusal, refuse } from "../../common/refusal.ts";
import { githubAlert, githubAlertInstance, githubAnalysis } from "../../github/code-scanning.ts";
import { apiUrl } from "../../github/repositories.ts";
import { Moment, Name, omittable, Sha } from "../../operations/fields.ts";
import { Upload } from "../../operations/files.ts";
import { deleteAnalysis, listAnalyses, showAnalysis } from "../../operations/findings/analyses.ts";
import * as findings from "../../operations/findings/findings.ts";
import { reportFindings } from "../../operations/findings/reporting.ts";
import { DismissalReason, FindingState } from "../../operations/findings/shapes.ts";
import { fullRef } from "../../results/findings/analyses.ts";
import {
  accepts,
  type Endpoints,
  type GitHubContext,
  GitHubRefusal,
  parameters,
  refusing,
  requiring,
} from "./context.ts";
import { pageOf, pageResponse, wholeListResponse } from "./pagination.ts";

const ALERT_SORTS = { created: "created", number: "created", updated: "updated" };

export const CODE_SCANNING_ENDPOINTS: Endpoints = {
  "POST /code-scanning/sarifs": requiring("finding:read", (context) => {
    return upload(context, parameters(context, { commit_sha: Sha }).commit_sha);
  }),
  // These two are not in GitHub's description. They are what github/codeql-action calls.
  "PUT /code-scanning/analysis": requiring("finding:read", (context) => {
    return upload(context, parameters(context, { commit_oid: Sha }).commit_oid);
  }),
  "PUT /code-scanning/analysis/status": requiring("finding:read", async () => undefined),

  // An upload is answered once it has been recorded, so none is ever pending.
  "GET /code-scanning/sarifs/{sarif}": async ({ app, repository, call, params: { sarif = "" } }) => {
    const { analyses } = await call(listAnalyses, { upload: sarif, limit: 1 });
    if (analyses.length === 0) refuse("not_found", "This repository has no upload with that id.");
    const address = `code-scanning/analyses?${new URLSearchParams({ sarif_id: sarif })}`;
    return { processing_status: "complete", analyses_url: apiUrl(app.url, repository, address) };
  },

  "GET /code-scanning/analyses": refusing({ sort: ["created"] }, async (context) => {
    const { app, repository, forward, query } = context;
    const { ref, pr: pull, tool_name: tool, tool_guid, sarif_id: upload, direction } = query;
    const filter = { ref, pull, tool, tool_guid, upload, direction };
    const found = await forward(listAnalyses, { ...filter, ...pageOf(context) });
    return pageResponse(
      context,
      found,
      found.analyses.map((analysis) => githubAnalysis(app.url, repository, analysis)),
    );
  }),
  "GET /code-scanning/analyses/{analysis}": async (context) => {
    const { analysis } = await context.call(showAnalysis, { analysis: idIn(context, "analysis") });
    if (accepts(context, /sarif/)) throw new GitHubRefusal(406, "The SARIF is not kept. List the alerts instead.");
    return githubAnalysis(context.app.url, context.repository, analysis);
  },
  "DELETE /code-scanning/analyses/{analysis}": requiring("finding:write", answerDeletion),

  "GET /code-scanning/alerts": listAlerts,
  "GET /code-scanning/alerts/{alert}": async (context) => {
    const { finding } = await context.call(findings.showFinding, { finding: idIn(context, "alert") });
    return githubAlert(context.app.url, context.repository, finding);
  },
  "PATCH /code-scanning/alerts/{alert}": refusing(
    { create_request: [false], assignees: [[]] },
    requiring("finding:write", updateAlert),
  ),
  "GET /code-scanning/alerts/{alert}/instances": async (context) => {
    const { instances } = await context.call(findings.showFinding, { finding: idIn(context, "alert") });
    const { ref, pr } = parameters(context, { ref: omittable(Name), pr: omittable(Positive) });
    const wanted = instances.filter(({ analysis }) => {
      return (!pr || analysis.pull === pr) && (!ref || analysis.branch === ref || analysis.ref === fullRef(ref));
    });
    // An instance is there or gone, whatever has been decided about its alert.
    return wholeListResponse(context, wanted, (instance) => {
      return githubAlertInstance({
        ...instance,
        state: instance.state === "fixed" || instance.fixed_at ? "fixed" : "open",
      });
    });
  },
};

function idIn({ params }: GitHubContext, name: string): number {
  return /^[1-9]\d{0,14}$/.test(params[name] ?? "")
    ? Number(params[name])
    : refuse("not_found", `There is no such ${name}.`);
}

async function upload(context: GitHubContext, sha: string): Promise<Response> {
  const { app, repository, forward } = context;
  const {
    sarif,
    ref,
    checkout_uri: root,
  } = parameters(context, {
    sarif: v.string(),
    ref: Name,
    checkout_uri: v.optional(v.string()),
    // Every upload is validated, and each run in it has to name its own tool.
    validate: v.optional(v.boolean()),
    tool_name: v.optional(v.string()),
    started_at: v.optional(Moment),
  });
  const bytes = Buffer.from(sarif, "base64");
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) {
    throw new GitHubRefusal(400, "sarif: must be the report, gzipped and then written as base64.");
  }
  // Scanners of images and of a repository's settings name no file, and GitHub takes their reports.
  const sent = { sha, ref, root, allow_other_paths: true, file: new Upload([bytes], bytes.length) };
  const { upload: id } = await forward(reportFindings, sent).catch((error) => {
    const isOfReport = error instanceof Refusal && error.code === "invalid" && !error.faults;
    throw isOfReport ? new GitHubRefusal(400, error.message) : error;
  });
  return Response.json({ id, url: apiUrl(app.url, repository, `code-scanning/sarifs/${id}`) }, { status: 202 });
}

async function listAlerts(context: GitHubContext): Promise<Response> {
  const { app, repository, forward, query } = context;
  const { state, sort } = parameters(context, {
    state: v.optional(v.picklist([...FindingState.options, "closed"])),
    sort: v.optional(v.picklist(["created", "number", "updated"]), "created"),
  });
  const { ref, pr: pull, tool_name: tool, tool_guid, direction, severity } = query;
  const filter = { ref, pull, tool, tool_guid, exact_severity: severity, state: state ?? "all" };
  const found = await forward(findings.listFindings, {
    ...filter,
    sort: ALERT_SORTS[sort],
    direction,
    ...pageOf(context),
  });
  // An empty list would read as a clean repository.
  if (found.analyses.length === 0) throw new GitHubRefusal(404, "no analysis found");
  return pageResponse(
    context,
    found,
    found.findings.map((finding) => githubAlert(app.url, repository, finding)),
  );
}

async function updateAlert(context: GitHubContext): Promise<Json> {
  const { app, repository, call } = context;
  const {
    state,
    dismissed_reason: reason,
    dismissed_comment: comment,
  } = parameters(context, {
    state: v.picklist(["open", "dismissed"]),
    dismissed_reason: v.optional(DismissalReason),
    dismissed_comment: v.optional(v.string()),
  });
  const chosen = { finding: idIn(context, "alert") };
  if (state === "open") return githubAlert(app.url, repository, (await call(findings.reopenFinding, chosen)).finding);
  if (!reason) refuse("invalid", "dismissed_reason: is required to dismiss an alert");
  const { finding } = await call(findings.dismissFinding, { ...chosen, reason, comment });
  return githubAlert(app.url, repository, finding);
}

async function answerDeletion(context: GitHubContext): Promise<Json> {
  const { app, repository, call } = context;
  const chosen = { analysis: idIn(context, "analysis") };
  const { confirm_delete } = parameters(context, { confirm_delete: v.optional(v.string()) });
  const { previous } = await call(showAnalysis, chosen);
  if (!previous && (confirm_delete === undefined || confirm_delete === "false")) {
    throw new GitHubRefusal(
      400,
      "This is the last analysis of its kind. Add confirm_delete to delete it all the same.",
    );
  }
  await call(deleteAnalysis, chosen);
  if (!previous) return { next_analysis_url: null, confirm_delete_url: null };
  const next = apiUrl(app.url, repository, `code-scanning/analyses/${previous}`);
  const isLast = (await call(showAnalysis, { analysis: previous })).previous === null;
  return { next_analysis_url: isLast ? null : next, confirm_delete_url: `${next}?confirm_delete` };
}
