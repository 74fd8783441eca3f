import type { JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { oneOf } from "../../../common/words.ts";
import { type CheckState, OUTSIDE } from "../../../forge/checks.ts";
import { apiUrl } from "../../../github/repositories.ts";
import { type CheckSummary, listChecks, reportCheck } from "../../../operations/pulls/checks.ts";
import { created, type Endpoint, type Endpoints, type GitHubContext } from "../context.ts";
import { paged } from "../pagination.ts";
import { refOf } from "../repositories/commits.ts";

// "error" and "failure" both mean that the commit did not pass.
const STATES = new Map<unknown, CheckState>([
  ["pending", "running"],
  ["success", "succeeded"],
  ["failure", "failed"],
  ["error", "failed"],
]);

const listStatuses: Endpoint = async (context) =>
  paged(context, (await statusesOf(context)).statuses.reverse(), statusPayload);

export const STATUS_ENDPOINTS: Endpoints = {
  "POST /statuses/{sha}": async ({ forward, path, body }) => {
    const { context: name = "default", description, target_url: url } = body;
    const state =
      STATES.get(body.state) ?? refuse("invalid", `state: must be ${oneOf([...STATES.keys()].map(String))}`);
    const { check } = await forward(reportCheck, {
      sha: path.sha,
      kind: OUTSIDE.status,
      name,
      state,
      description,
      url,
    });
    return created(statusPayload(check));
  },
  "GET /statuses/{ref*}": listStatuses,
  "GET /commits/{ref*}/statuses": listStatuses,
  "GET /commits/{ref*}/status": async (context) => {
    const { sha, statuses } = await statusesOf(context);
    const states = statuses.map(stateOf);
    return {
      sha,
      state: ["failure", "pending", "success"].find((state) => states.includes(state)) ?? "pending",
      total_count: statuses.length,
      statuses: statuses.map(statusPayload),
      url: apiUrl(context.app.url, context.repository, `commits/${sha}/status`),
    };
  },
};

async function statusesOf(context: GitHubContext): Promise<{ sha: string; statuses: CheckSummary[] }> {
  const { sha, checks } = await context.call(listChecks, { sha: refOf(context) });
  const posted = checks.filter(({ origin }) => origin === OUTSIDE.status);
  // Two pull requests at the commit each have their own, and GitHub's clients expect one for a context.
  const latest = new Map(
    posted.toSorted((a, b) => a.updated_at.localeCompare(b.updated_at)).map((one) => [one.name, one]),
  );
  return { sha, statuses: posted.filter((status) => latest.get(status.name) === status) };
}

function stateOf({ state }: CheckSummary): string {
  if (state === "queued" || state === "running") return "pending";
  return state === "succeeded" || state === "skipped" ? "success" : "failure";
}

function statusPayload(check: CheckSummary): JsonObject {
  const { id, name, description, url, updated_at } = check;
  return { id, context: name, state: stateOf(check), description, target_url: url, created_at: updated_at, updated_at };
}
