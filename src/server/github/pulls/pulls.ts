import * as v from "valibot";
import { YesOrNo } from "../../../common/fields.ts";
import type { Json } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import type { DetailedPull } from "../../../forge/issues/details.ts";
import { githubCommit } from "../../../github/commits.ts";
import { type GitHubPull, githubPull } from "../../../github/pulls.ts";
import { webUrl } from "../../../github/repositories.ts";
import { omittable } from "../../../operations/fields.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import { allowBranchUpdates, updateHeadBranch } from "../../../operations/pulls/head-branch.ts";
import { downloadPullPatch } from "../../../operations/pulls/patch.ts";
import { queryPullToMerge } from "../../../operations/pulls/pull-queries.ts";
import * as pulls from "../../../operations/pulls/pulls.ts";
import { RECORD } from "../../../operations/records.ts";
import { showCommit } from "../../../operations/repositories/history.ts";
import { downloadResponse } from "../../http/responses.ts";
import {
  accepts,
  conflictAs,
  created,
  type Endpoints,
  type GitHubContext,
  parameters,
  refusing,
  reworded,
} from "../context.ts";
import { numberOf } from "../issues/issues.ts";
import { pageOf, pageResponse, wholeListResponse } from "../pagination.ts";
import { filesResponse, refOf, wantsDiff } from "../repositories/commits.ts";

type Pull = OutputOf<typeof pulls.showPull>["pull"];

/** GitHub's names for an order of pull requests, where ours differ. */
const SORTS = new Map([
  ["popularity", "comments"],
  ["long-running", "created"],
]);

const LEAVE = { maintainer_can_modify: v.optional(YesOrNo) };

export const PULL_ENDPOINTS: Endpoints = {
  "GET /pulls": async (context) => {
    const { state, base, head, direction, sort = "" } = context.query;
    const search = { state, base, head, direction, sort: SORTS.get(sort) ?? sort, ...pageOf(context) };
    return presentPage(context, await context.forward(pulls.listPulls, search));
  },
  "POST /pulls": refusing({ issue: [] }, async (context) => {
    const { base, head } = context.body;
    const label = String(head).includes(":") ? head : `${context.repository.owner}:${head}`;
    const isAllowed = parameters(context, LEAVE).maintainer_can_modify;
    const opened = await context
      .forward(pulls.openPull, { ...context.body, head: headOf(context) })
      .catch(reworded(/is already open for/, 422, `A pull request already exists for ${label}.`))
      .catch(reworded(/has no commits that/, 422, `No commits between ${base} and ${head}`))
      .catch(conflictAs(422));
    return created(present(context, await withLeave(context, opened[RECORD], isAllowed)));
  }),
  "GET /pulls/{number}": async (context) => {
    const { pull, [RECORD]: record } = await context.call(pulls.showPull, numberOf(context));
    if (accepts(context, /\.(diff|patch)\b/)) {
      const format = wantsDiff(context) ? "diff" : "patch";
      return downloadResponse(await context.call(downloadPullPatch, { number: pull.number, format }));
    }
    return { ...present(context, record), mergeable_state: mergeableState(pull) };
  },
  "PATCH /pulls/{number}": async (context) => {
    const { title, body, state, base } = context.body;
    const isAllowed = parameters(context, LEAVE).maintainer_can_modify;
    const changes = { title, body, state, base, ...numberOf(context) };
    const updated = await context.forward(pulls.updatePull, changes).catch(conflictAs(422));
    return present(context, await withLeave(context, updated[RECORD], isAllowed));
  },
  "GET /pulls/{number}/files": async (context) => {
    const { fork_point, head_sha } = await pullOf(context);
    return filesResponse(context, fork_point, head_sha);
  },
  "GET /pulls/{number}/commits": async (context) => {
    const { commits } = await context.call(pulls.listPullCommits, numberOf(context));
    return wholeListResponse(context, commits, (commit) => githubCommit(context.app.url, context.repository, commit));
  },
  "GET /pulls/{number}/merge": async (context) => {
    const { number, merged_at } = await pullOf(context);
    return merged_at ? undefined : refuse("not_found", `#${number} has not been merged.`);
  },
  "PUT /pulls/{number}/merge": async (context) => {
    const { merge_method: method, sha } = context.body;
    const words = { commit_title: v.optional(v.string()), commit_message: v.optional(v.string()) };
    const { commit_title: title, commit_message: text } = parameters(context, words);
    const { number, headSha, title: usualTitle } = await context.call(queryPullToMerge, numberOf(context));
    const message = title || text ? [title || `${usualTitle} (#${number})`, text].filter(Boolean).join("\n\n") : "";
    const status = sha && sha !== headSha ? 409 : 405;
    // GitHub has no field for it: whoever may bypass a rule does.
    const { pull } = await context
      .forward(pulls.mergePull, { number, method, sha, message, bypass: true })
      .catch(conflictAs(status));
    return { sha: pull.merge_sha, merged: true, message: "Pull Request successfully merged" };
  },
  "PUT /pulls/{number}/update-branch": async (context) => {
    const { number } = numberOf(context);
    await context.forward(updateHeadBranch, { number, sha: context.body.expected_head_sha }).catch(conflictAs(422));
    const url = webUrl(context.app.url, context.repository, `pull/${number}`);
    return Response.json({ message: "Updating pull request branch.", url }, { status: 202 });
  },
  "GET /commits/{ref*}/pulls": async (context) => {
    const { sha } = (await context.call(showCommit, { ref: refOf(context) })).commit;
    return presentPage(context, await context.call(pulls.listPulls, { state: "all", commit: sha, ...pageOf(context) }));
  },
};

/** `head_repo` is a fork's name, with or without its owner. */
function headOf(context: GitHubContext): Json | undefined {
  const { head_repo: fork } = parameters(context, { head_repo: omittable(v.string()) });
  const { head } = context.body;
  if (!fork || typeof head !== "string") return head;
  const [branch, owner = context.repository.owner] = head.split(":").reverse();
  return `${fork.includes("/") ? fork.replace("/", ":") : `${owner}:${fork}`}:${branch}`;
}

/** It means something only for a fork's. */
async function withLeave(context: GitHubContext, pull: DetailedPull, allow?: boolean): Promise<DetailedPull> {
  const isAsAsked = allow === undefined || allow === Boolean(pull.updatesAllowedById);
  if (isAsAsked || pull.headRepositoryId === pull.repositoryId) return pull;
  await context.call(allowBranchUpdates, { number: pull.number, allow });
  return (await context.call(pulls.showPull, { number: pull.number }))[RECORD];
}

async function pullOf(context: GitHubContext): Promise<Pull> {
  return (await context.call(pulls.showPull, numberOf(context))).pull;
}

function present({ app, repository }: GitHubContext, pull: DetailedPull): GitHubPull {
  return githubPull(app.url, repository, pull);
}

function presentPage(context: GitHubContext, found: OutputOf<typeof pulls.listPulls>): Response {
  return pageResponse(
    context,
    found,
    found[RECORD].map((pull) => present(context, pull)),
  );
}

function mergeableState({ state, draft, conflicts, obstacles, must_be_updated }: Pull): string {
  if (state === "closed") return "unknown";
  if (conflicts.length > 0) return "dirty";
  if (draft) return "draft";
  if (must_be_updated) return "behind";
  return obstacles.length > 0 ? "blocked" : "clean";
}
