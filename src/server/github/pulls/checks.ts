import * as v from "valibot";
import type { Json, JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { isoTime } from "../../../common/time.ts";
import { type CheckRun, checkRunId } from "../../../engine/reading/check-runs.ts";
import { CHECK_STATES, type CheckState } from "../../../forge/checks.ts";
import { githubAnnotation, githubCheckRun, githubCheckSuite } from "../../../github/checks.ts";
import { statesCalled } from "../../../github/states.ts";
import { AnyObject, omittable } from "../../../operations/fields.ts";
import * as queries from "../../../operations/pulls/check-queries.ts";
import { reportCheck } from "../../../operations/pulls/checks.ts";
import { RECORD } from "../../../operations/records.ts";
import { rerunRun } from "../../../operations/runs/control.ts";
import { queryRun } from "../../../operations/runs/queries.ts";
import type { Page } from "../../../store/query.ts";
import {
  created,
  type Endpoints,
  type GitHubContext,
  objectOf,
  parameters,
  refusing,
  withoutNulls,
} from "../context.ts";
import { pageOf, pageResponse, wholeListResponse } from "../pagination.ts";
import { refOf } from "../repositories/commits.ts";

const STATES = {
  queued: "queued",
  in_progress: "running",
  success: "succeeded",
  failure: "failed",
  timed_out: "failed",
  action_required: "failed",
  cancelled: "cancelled",
  neutral: "skipped",
  skipped: "skipped",
} as const satisfies Record<string, CheckState>;

// GitHub takes 64 KB, which nobody reads under a line of a diff.
const LONGEST_MESSAGE = 8000;

const REPORT = {
  status: v.optional(v.picklist(["queued", "in_progress", "completed"])),
  conclusion: v.optional(
    v.picklist(["success", "failure", "neutral", "cancelled", "skipped", "timed_out", "action_required"]),
  ),
  output: v.optional(
    v.pipe(
      AnyObject,
      v.object({
        title: v.nullish(v.string()),
        summary: v.nullish(v.string()),
        text: v.nullish(v.string()),
        annotations: v.nullish(v.array(v.any())),
      }),
    ),
  ),
};

export const CHECK_ENDPOINTS: Endpoints = {
  "POST /check-runs": refusing({ actions: [[]] }, async (context) => created(await report(context))),
  "PATCH /check-runs/{id}": refusing({ actions: [[]] }, async (context) => {
    const known = await checkRunOf(context);
    if (known.jobId) refuse("forbidden", `${known.name} is a job's check, which only the job's result sets.`);
    if ((context.body.name ?? known.name) !== known.name) {
      refuse("invalid", "name: cannot be changed, since branch rules go by it. Create another check run.");
    }
    return report(context, known);
  }),
  "GET /check-runs/{id}": async (context) => present(context, await checkRunOf(context)),
  "GET /check-runs/{id}/annotations": async (context) => {
    const { app, repository, call, params } = context;
    const { sha, annotations } = await call(queries.queryCheckAnnotations, { id: params.id });
    return wholeListResponse(context, annotations, (each) => githubAnnotation(app.url, repository, sha, each));
  },
  "POST /check-runs/{id}/rerequest": async (context) => {
    const { suiteId, jobId } = await checkRunOf(context);
    if (!jobId) refuse("invalid", "Only a job's check can be run again from here.");
    const { number } = await context.call(queryRun, { id: suiteId });
    await context.call(rerunRun, { number, scope: "job", job: jobId });
    return created({});
  },
  "GET /commits/{ref*}/check-runs": async (context) => {
    return presentPage(
      context,
      await context.forward(queries.queryCheckRuns, { ref: refOf(context), ...filterOf(context) }),
    );
  },

  "GET /commits/{ref*}/check-suites": async (context) => {
    const { app, repository, forward } = context;
    const found = await forward(queries.queryCheckSuites, { ref: refOf(context), ...filterOf(context) });
    const suites = found.rows.map((suite) => githubCheckSuite(app.url, repository, suite, found.commit));
    return pageResponse(context, found, suites, "check_suites");
  },
  "GET /check-suites/{id}": async ({ app, repository, call, params }) => {
    const { suite, commit } = await call(queries.queryCheckSuite, { id: params.id });
    return githubCheckSuite(app.url, repository, suite, commit);
  },
  "GET /check-suites/{id}/check-runs": async (context) => {
    const { page } = await context.forward(queries.queryCheckSuite, { ...context.params, ...filterOf(context) });
    return presentPage(context, page);
  },
  "POST /check-suites/{id}/rerequest": async ({ call, params }) => {
    await call(rerunRun, { number: (await call(queryRun, { id: params.id })).number, scope: "all" });
    return created({});
  },
};

function checkRunOf({ call, params }: GitHubContext): Promise<CheckRun> {
  return call(queries.queryCheckRun, { id: params.id });
}

function filterOf(context: GitHubContext): object {
  const { check_name: name, status, app_id } = context.query;
  // Only the latest of each name is kept, so both of these mean all that there are.
  parameters(context, { filter: omittable(v.picklist(["latest", "all"])) });
  return { name, app_id, states: statesCalled(status, CHECK_STATES), ...pageOf(context) };
}

function present({ app, repository }: GitHubContext, checkRun: CheckRun): JsonObject {
  return githubCheckRun(app.url, repository, checkRun);
}

function presentPage(context: GitHubContext, page: Page<CheckRun>): Response {
  const checkRuns = page.rows.map((each) => present(context, each));
  return pageResponse(context, page, checkRuns, "check_runs");
}

/** Lays the request over what is known. A new check run replaces the one of its name, and that one's annotations. */
async function report(context: GitHubContext, known?: CheckRun): Promise<JsonObject> {
  const { body, forward } = context;
  const { status, conclusion, output = {} } = parameters(context, REPORT);
  const word = conclusion ?? status;
  if (word === "completed") refuse("invalid", "conclusion: is required once the status is completed");
  const finerWord = word && /^(neutral|timed_out|action_required)$/.test(word) ? word : undefined;
  const earlierTime = (time?: number): string | null => isoTime(time ?? null);
  const fields: JsonObject = {
    sha: known?.sha ?? body.head_sha,
    name: known?.name ?? body.name,
    state: word ? STATES[word] : (known?.state ?? "queued"),
    outcome: word ? finerWord : known?.word,
    description: output.title ?? known?.description,
    summary: output.summary ?? known?.summary,
    text: output.text ?? known?.text,
    url: body.details_url ?? known?.url,
    external_id: body.external_id ?? known?.externalId,
    started_at: body.started_at ?? earlierTime(known?.startedAt),
    completed_at: body.completed_at ?? earlierTime(known?.completedAt),
    annotations: output.annotations?.map(annotationFrom) ?? [],
    append: known !== undefined,
  };
  const { [RECORD]: check } = await forward(reportCheck, withoutNulls(fields));
  return present(context, await context.call(queries.queryCheckRun, { id: checkRunId(check) }));
}

function annotationFrom(sent: Json): JsonObject {
  const { start_line: line, start_column: column, annotation_level: level, ...rest } = withoutNulls(objectOf(sent));
  const { message } = rest;
  const isLong = typeof message === "string" && message.length > LONGEST_MESSAGE;
  return {
    ...rest,
    line,
    column,
    level,
    message: isLong ? `${message.slice(0, LONGEST_MESSAGE).toWellFormed()}…` : message,
  };
}
