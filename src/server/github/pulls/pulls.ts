import type { JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { pullPayload } from "../../../forge/github/issues.ts";
import { findPull } from "../../../forge/pulls/pulls.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import * as pulls from "../../../operations/pulls/pulls.ts";
import { showCommit } from "../../../operations/repositories/history.ts";
import { conflictAs, created, type Endpoints, type GitHubContext } from "../context.ts";
import { ordered } from "../issues/issues.ts";
import { everyItem, keeping, paged } from "../pagination.ts";
import { changedFiles, commitPayload, diffResponse, filePayload, refOf, wantsDiff } from "../repositories/commits.ts";

type Pull = OutputOf<typeof pulls.showPull>["pull"];

export const PULL_ENDPOINTS: Endpoints = {
  "GET /pulls": async (context) => {
    const { state, base, head } = context.query;
    const found = everyItem(context, pulls.listPulls, "pulls", { state, base, head });
    return paged(context, await ordered(context, found), (pull) => present(context, pull));
  },
  "POST /pulls": async (context) => {
    const { pull } = await context.forward(pulls.openPull, context.body).catch(conflictAs(422));
    return created(present(context, pull));
  },
  "GET /pulls/{number}": async (context) => {
    const pull = await pullOf(context);
    if (wantsDiff(context)) return diffResponse(context, pull.fork_point, pull.head_sha);
    return { ...present(context, pull), mergeable_state: mergeableState(pull) };
  },
  "PATCH /pulls/{number}": async (context) => {
    const { title, body, state, base } = context.body;
    const { pull } = await context.forward(pulls.updatePull, { title, body, state, base, number: context.path.number });
    return present(context, pull);
  },
  "GET /pulls/{number}/files": async (context) => {
    const { fork_point, head_sha } = await pullOf(context);
    return paged(context, await changedFiles(context, fork_point, head_sha), (file) => filePayload(context, file));
  },
  "GET /pulls/{number}/commits": async (context) => {
    const { commits } = await context.forward(pulls.listPullCommits, context.path);
    return paged(context, commits, (commit) => commitPayload(context, commit));
  },
  "GET /pulls/{number}/merge": async (context) => {
    const { number, merged_at } = await pullOf(context);
    return merged_at ? undefined : refuse("not_found", `#${number} has not been merged.`);
  },
  "PUT /pulls/{number}/merge": async (context) => {
    const { merge_method: method, sha, commit_title: title, commit_message: text } = context.body;
    // As on GitHub, merging needs no scope but contents, so this is not read through an operation.
    const {
      number,
      headSha,
      title: usualTitle,
    } = findPull(context.app.db, context.repository, Number(context.path.number));
    const message = title || text ? [title || `${usualTitle} (#${number})`, text].filter(Boolean).join("\n\n") : "";
    const status = sha && sha !== headSha ? 409 : 405;
    const { pull } = await context.forward(pulls.mergePull, { number, method, sha, message }).catch(conflictAs(status));
    return { sha: pull.merge_sha, merged: true, message: "Pull Request successfully merged" };
  },
  "GET /commits/{ref*}/pulls": async (context) => {
    const { sha } = (await context.call(showCommit, { ref: refOf(context) })).commit;
    const all = everyItem(context, pulls.listPulls, "pulls", { state: "all" });
    const found = keeping(all, ({ head_sha, merge_sha }) => sha === head_sha || sha === merge_sha);
    return paged(context, found, (pull) => present(context, pull));
  },
};

async function pullOf({ forward, path }: GitHubContext): Promise<Pull> {
  return (await forward(pulls.showPull, path)).pull;
}

function present({ app, repository }: GitHubContext, { number }: { number: number }): JsonObject {
  return pullPayload(app, repository, findPull(app.db, repository, number));
}

function mergeableState({ state, draft, conflicts, obstacles }: Pull): string {
  if (state === "closed") return "unknown";
  if (conflicts.length > 0) return "dirty";
  if (draft) return "draft";
  return obstacles.length > 0 ? "blocked" : "clean";
}
