import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { pullPayload } from "../../forge/github/issues.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { showCommit } from "../../operations/hosting/history.ts";
import type { OutputOf } from "../../operations/operation.ts";
import * as pulls from "../../operations/reviews/pulls.ts";
import { changedFiles, commitPayload, diffResponse, filePayload, refOf, wantsDiff } from "./commits.ts";
import { type Ask, conflictAs, created, type Endpoints } from "./endpoint.ts";
import { changeIssue, ordered } from "./issues.ts";
import { everyItem, keeping, paged } from "./pagination.ts";

type Pull = OutputOf<typeof pulls.showPull>["pull"];

export const PULL_ENDPOINTS: Endpoints = {
  "GET /pulls": async (ask) => {
    const { state, base, head } = ask.query;
    const found = everyItem(ask, pulls.listPulls, "pulls", { state, base, head });
    return paged(ask, await ordered(ask, found), (pull) => present(ask, pull));
  },
  "POST /pulls": async (ask) => {
    const { pull } = await ask.call(pulls.openPull, ask.body).catch(conflictAs(422));
    return created(present(ask, pull));
  },
  "GET /pulls/{number}": async (ask) => {
    const pull = await pullOf(ask);
    if (wantsDiff(ask)) return diffResponse(ask, pull.fork_point, pull.head_sha);
    return { ...present(ask, pull), mergeable_state: mergeableState(pull) };
  },
  "PATCH /pulls/{number}": async (ask) => {
    const { title, body, state, base } = ask.body;
    await ask.call(pulls.updatePull, { base, number: ask.path.number });
    return present(ask, await changeIssue(ask, { title, body, state }));
  },
  "GET /pulls/{number}/files": async (ask) => {
    const { fork_point, head_sha } = await pullOf(ask);
    return paged(ask, await changedFiles(ask, fork_point, head_sha), (file) => filePayload(ask, file));
  },
  "GET /pulls/{number}/commits": async (ask) => {
    const { commits } = await ask.call(pulls.listPullCommits, ask.path);
    return paged(ask, commits, (commit) => commitPayload(ask, commit));
  },
  "GET /pulls/{number}/merge": async (ask) => {
    const { number, merged_at } = await pullOf(ask);
    return merged_at ? undefined : refuse("not_found", `#${number} has not been merged.`);
  },
  "PUT /pulls/{number}/merge": async (ask) => {
    const { merge_method: method, sha, commit_title: title, commit_message: text } = ask.body;
    // As on GitHub, merging needs no scope but contents, so this is not read through an operation.
    const { number, headSha, title: usualTitle } = findPull(ask.app.db, ask.repository, Number(ask.path.number));
    const message = title || text ? [title || `${usualTitle} (#${number})`, text].filter(Boolean).join("\n\n") : "";
    const status = sha && sha !== headSha ? 409 : 405;
    const { pull } = await ask.call(pulls.mergePull, { number, method, sha, message }).catch(conflictAs(status));
    return { sha: pull.merge_sha, merged: true, message: "Pull Request successfully merged" };
  },
  "GET /commits/{ref*}/pulls": async (ask) => {
    const { sha } = (await ask.call(showCommit, { ref: refOf(ask) })).commit;
    const all = everyItem(ask, pulls.listPulls, "pulls", { state: "all" });
    const found = keeping(all, ({ head_sha, merge_sha }) => sha === head_sha || sha === merge_sha);
    return paged(ask, found, (pull) => present(ask, pull));
  },
};

async function pullOf({ call, path }: Ask): Promise<Pull> {
  return (await call(pulls.showPull, path)).pull;
}

function present({ app, repository }: Ask, { number }: { number: number }): JsonObject {
  return pullPayload(app, repository, findPull(app.db, repository, number));
}

function mergeableState({ state, draft, conflicts, obstacles }: Pull): string {
  if (state === "closed") return "unknown";
  if (conflicts.length > 0) return "dirty";
  if (draft) return "draft";
  return obstacles.length > 0 ? "blocked" : "clean";
}
