import type { Json, JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { oneOf } from "../../../common/words.ts";
import { type CheckState, findCheck, OUTSIDE } from "../../../forge/checks.ts";
import { apiUrl } from "../../../github/repositories.ts";
import * as checks from "../../../operations/pulls/checks.ts";
import { GITHUB_RESULTS, isFinished } from "../../../protocol/states.ts";
import { created, type Endpoints, type GitHubContext, listOf, objectOf, withoutNulls } from "../context.ts";
import { counted, paged } from "../pagination.ts";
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

type CheckRun = checks.CheckSummary & { sha: string };

export const CHECK_ENDPOINTS: Endpoints = {
  "POST /check-runs": async (context) =>
    created(await report(context, { sha: context.body.head_sha, name: context.body.name })),
  "PATCH /check-runs/{id}": async (context) => {
    const { sha, name, state, description, summary, url, origin } = await checkRunOf(context);
    if (origin !== OUTSIDE.checkRun) refuse("forbidden", `${name} is a job's check, which only the job's result sets.`);
    return report(context, withoutNulls({ sha, name, state, description, summary, url }));
  },
  "GET /check-runs/{id}": async (context) => checkRunPayload(context, await checkRunOf(context)),
  "GET /check-runs/{id}/annotations": async (context) => {
    const { sha, name } = await checkRunOf(context);
    const { annotations } = await context.call(checks.listAnnotations, { sha });
    const own = annotations.filter(({ contexts }) => contexts.includes(name));
    return paged(context, own, ({ path, line, end_line = line, level, title, message }) => {
      return { path, start_line: line, end_line, annotation_level: level.replace("error", "failure"), title, message };
    });
  },
  "GET /commits/{ref*}/check-runs": async (context) => {
    const { check_name: name, status } = context.query;
    const { sha, checks: all } = await context.call(checks.listChecks, { sha: refOf(context) });
    const wanted = all
      .filter((check) => check.origin !== OUTSIDE.status && (!name || check.name === name))
      .filter((check) => !status || progressOf(check.state).status === status);
    return counted(context, "check_runs", wanted, (check) => checkRunPayload(context, { ...check, sha }));
  },
};

/** GitHub's two words for our one, for checks, runs, jobs and steps. */
export function progressOf(state: string): { status: string; conclusion: string | null } {
  if (isFinished(state)) return { status: "completed", conclusion: GITHUB_RESULTS[state] };
  if (state === "running" || state === "cancelling") return { status: "in_progress", conclusion: null };
  return { status: state === "queued" || state === "blocked" ? "queued" : "waiting", conclusion: null };
}

async function checkRunOf({ app, repository, path, call }: GitHubContext): Promise<CheckRun> {
  const { id, sha } = findCheck(app.db, repository.id, Number(path.id));
  const check = (await call(checks.listChecks, { sha })).checks.find((each) => each.id === id);
  return { ...(check ?? refuse("not_found", `There is no check run ${id}.`)), sha };
}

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
  return checkRunPayload(context, { ...check, sha: findCheck(context.app.db, context.repository.id, check.id).sha });
}

function annotationFrom(sent: Json): JsonObject {
  const { start_line: line, start_column: column, annotation_level: level, ...rest } = withoutNulls(objectOf(sent));
  return { ...rest, line, column, level };
}

function checkRunPayload({ app, repository }: GitHubContext, check: CheckRun): JsonObject {
  const { id, name, sha, state, description, summary } = check;
  const url = apiUrl(app.url, repository, `check-runs/${id}`);
  return {
    id,
    name,
    url,
    ...progressOf(state),
    head_sha: sha,
    completed_at: isFinished(state) ? check.updated_at : null,
    output: { title: description, summary, annotations_url: `${url}/annotations` },
    details_url: check.url,
    html_url: `${app.url}/${repository.fullName}/commit/${sha}`,
  };
}
