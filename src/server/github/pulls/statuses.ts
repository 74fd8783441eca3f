import { refuse } from "../../../common/refusal.ts";
import { oneOf } from "../../../common/words.ts";
import { type CheckState, OUTSIDE } from "../../../forge/checks.ts";
import { githubCombinedStatus, githubStatus } from "../../../github/checks.ts";
import { queryStatuses } from "../../../operations/pulls/check-queries.ts";
import { reportCheck } from "../../../operations/pulls/checks.ts";
import { RECORD } from "../../../operations/records.ts";
import { created, type Endpoint, type Endpoints } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";
import { refOf } from "../repositories/commits.ts";

// "error" and "failure" both mean that the commit did not pass.
const STATES = new Map<unknown, CheckState>([
  ["pending", "running"],
  ["success", "succeeded"],
  ["failure", "failed"],
  ["error", "failed"],
]);

const listStatuses: Endpoint = async (context) => {
  const { statuses } = await context.call(queryStatuses, { ref: refOf(context) });
  return wholeListResponse(context, statuses.reverse(), (each) =>
    githubStatus(context.app.url, context.repository, each),
  );
};

export const STATUS_ENDPOINTS: Endpoints = {
  "POST /statuses/{sha}": async ({ app, repository, forward, params, body }) => {
    const { context: name = "default", description, target_url: url } = body;
    const state =
      STATES.get(body.state) ?? refuse("invalid", `state: must be ${oneOf([...STATES.keys()].map(String))}`);
    const { [RECORD]: check } = await forward(reportCheck, {
      sha: params.sha,
      kind: OUTSIDE.status,
      name,
      state,
      outcome: body.state === "error" ? "error" : undefined,
      description,
      url,
    });
    return created(githubStatus(app.url, repository, check));
  },
  "GET /statuses/{ref*}": listStatuses,
  "GET /commits/{ref*}/statuses": listStatuses,
  "GET /commits/{ref*}/status": async (context) => {
    const { sha, statuses } = await context.call(queryStatuses, { ref: refOf(context) });
    return githubCombinedStatus(context.app.url, context.repository, sha, statuses);
  },
};
