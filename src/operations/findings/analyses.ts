// A repository's analyses. Each is what one scanner found in one commit.

import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import * as analyses from "../../results/findings/analyses.ts";
import { announceFindings } from "../../results/findings/check.ts";
import { withdrawAnalysis } from "../../results/findings/history.ts";
import { forgetAnalysis } from "../../results/findings/retention.ts";
import { Direction, Name, Nothing, omittable, PAGE_FIELDS, PAGE_INFO } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";
import { requireTrusted } from "./access.ts";
import { jobsOfRun } from "./scope.ts";
import * as shapes from "./shapes.ts";

export const listAnalyses = repositoryOperation({
  route: "GET /api/repos/findings/analyses",
  summary: "List the reports of scanners, newest first. Each is what one tool found in one commit",
  ability: "finding:read",
  input: v.object({
    ref: omittable(Name),
    pull: omittable(Positive),
    tool: omittable(Name),
    tool_guid: omittable(Name),
    upload: omittable(Name),
    run: omittable(Positive),
    direction: Direction,
    ...PAGE_FIELDS,
  }),
  output: v.object({ analyses: v.array(shapes.AnalysisSummary), ...PAGE_INFO }),
  read: (context, input) => {
    const { ref, pull: pullNumber, tool, tool_guid: toolGuid, upload: uploadId } = input;
    // Whoever knows an upload's id has made it.
    if (!uploadId) requireTrusted(context);
    const filter = {
      repositoryId: context.repository.id,
      ref: ref && analyses.fullRef(ref),
      pullNumber,
      tool,
      toolGuid,
      uploadId,
    };
    const jobIds = input.run ? jobsOfRun(context, input.run) : undefined;
    const { rows, ...page } = analyses.pageOfAnalyses(context.app.db, { ...filter, jobIds }, input);
    return { analyses: rows.map(shapes.summariseAnalysis), ...page };
  },
});

export const showAnalysis = repositoryOperation({
  route: "GET /api/repos/findings/analyses/show",
  summary: "Read one analysis, and find the one before it of the same tool, category and ref",
  ability: "finding:read",
  input: v.object({ analysis: Positive }),
  output: v.object({ analysis: shapes.AnalysisSummary, previous: v.nullable(v.number()) }),
  read: (context, input) => {
    requireTrusted(context);
    const analysis = analyses.findAnalysis(context.app.db, context.repository.id, input.analysis);
    const previous = analyses.previousAnalysis(context.app.db, analysis)?.id ?? null;
    return { analysis: shapes.summariseAnalysis(analysis), previous };
  },
});

export const deleteAnalysis = repositoryOperation({
  route: "POST /api/repos/findings/analyses/delete",
  summary: "Delete an analysis, so that the one before it stands, or all of a scanner that is no longer run",
  ability: "finding:write",
  audit: "analysis.deleted",
  input: v.object({
    analysis: Positive,
    all: v.pipe(v.optional(YesOrNo, false), v.description("With every other of its tool, category and ref.")),
  }),
  output: Nothing,
  commit: ({ app, repository, addToAudit }, input) => {
    const analysis = analyses.findAnalysis(app.db, repository.id, input.analysis);
    const withdrawn = withdrawAnalysis(app.db, analysis, input.all);
    addToAudit({ tool: analysis.tool, ref: analysis.ref });
    announceFindings(app, repository.id);
    return new FollowUp(async () => {
      for (const each of withdrawn) await forgetAnalysis(app, each);
      return {};
    });
  },
});
