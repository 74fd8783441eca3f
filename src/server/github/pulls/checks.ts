import type { Json, JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { oneOf } from "../../../common/words.ts";
import { CHECK_STATES, type CheckState, OUTSIDE } from "../../../forge/checks.ts";
import { githubAnnotation, githubCheckRun } from "../../../github/checks.ts";
import { statesCalled } from "../../../github/states.ts";
import { queryCheck, queryCheckRuns } from "../../../operations/pulls/check-queries.ts";
import * as checks from "../../../operations/pulls/checks.ts";
import { created, type Endpoints, type GitHubContext, listOf, objectOf, withoutNulls } from "../context.ts";
import { pageOf, pageResponse, wholeListResponse } from "../pagination.ts";
import { refOf } from "../repositories/commits.ts";

const STATES = new Map<string, CheckState>([
  ["queued", "queued"],
  ["in_progress", "running"],
  ["success", "succeeded"],
  ["failure", "failed"],
  ["timed_out", "failed"],
  ["action_required", "failed"],
  ["cancelled", "cancelled"],
  ["neutral", "skipped"],
  ["skipped", "skipped"],
]);

export const CHECK_ENDPOINTS: Endpoints = {
  "POST /check-runs": async (context) =>
    created(await report(context, { sha: context.body.head_sha, name: context.body.name })),
  "PATCH /check-runs/{id}": async (context) => {
    const { sha, name, state, description, summary, url, origin } = await context.call(queryCheck, {
      id: context.params.id,
    });
    if (origin !== OUTSIDE.checkRun) refuse("forbidden", `${name} is a job's check, which only the job's result sets.`);
    return report(context, withoutNulls({ sha, name, state, description, summary, url }));
  },
  "GET /check-runs/{id}": async ({ app, repository, call, params }) => {
    return githubCheckRun(app.url, repository, await call(queryCheck, { id: params.id }));
  },
  "GET /check-runs/{id}/annotations": async (context) => {
    const { sha, name } = await context.call(queryCheck, { id: context.params.id });
    const { annotations } = await context.call(checks.listAnnotations, { sha });
    const own = annotations.filter(({ contexts }) => contexts.includes(name));
    return wholeListResponse(context, own, githubAnnotation);
  },
  "GET /commits/{ref*}/check-runs": async (context) => {
    const { app, repository, call, query } = context;
    const filter = { ref: refOf(context), name: query.check_name, states: statesCalled(query.status, CHECK_STATES) };
    const found = await call(queryCheckRuns, { ...filter, ...pageOf(context) });
    const checkRuns = found.checks.map((check) => githubCheckRun(app.url, repository, check));
    return pageResponse(context, found, checkRuns, "check_runs");
  },
};

/** Lays the request over what is known. A new check run has no state yet, and replaces the annotations of its name. */
async function report(context: GitHubContext, known: JsonObject): Promise<JsonObject> {
  const { status, conclusion, details_url: url = known.url } = context.body;
  const { title = known.description, summary, text, annotations } = withoutNulls(objectOf(context.body.output));
  const word = conclusion ?? status;
  if (word === "completed") refuse("invalid", "conclusion: is required once the status is completed");
  const state = word ? STATES.get(String(word)) : (known.state ?? "queued");
  if (!state) refuse("invalid", `The status or conclusion must be ${oneOf(STATES.keys())}.`);

  const { sha, name } = known;
  const found = listOf(annotations).map(annotationFrom);
  const written = [summary, text].filter(Boolean).join("\n\n") || known.summary;
  const { check } = await context.forward(checks.reportCheck, {
    sha,
    name,
    state,
    description: title,
    summary: written,
    annotations: found,
    append: known.state !== undefined,
    url,
  });
  return githubCheckRun(context.app.url, context.repository, check);
}

function annotationFrom(sent: Json): JsonObject {
  const { start_line: line, start_column: column, annotation_level: level, ...rest } = withoutNulls(objectOf(sent));
  return { ...rest, line, column, level };
}
