// Blobs, trees and commits, and the changes to branches that need no pull request.

import { isObject, type Json } from "../../../common/json.ts";
import { githubCommit, githubGitCommit } from "../../../github/commits.ts";
import { githubBlob, githubShortBlob, githubTree } from "../../../github/git-objects.ts";
import { Download } from "../../../operations/files.ts";
import { mergeBranch, renameBranch, syncFork } from "../../../operations/repositories/branches.ts";
import { queryBlob, queryTree } from "../../../operations/repositories/git-object-queries.ts";
import { createBlob, createCommit, createTree } from "../../../operations/repositories/git-objects.ts";
import { showCommit } from "../../../operations/repositories/history.ts";
import { downloadResponse } from "../../http/responses.ts";
import { accepts, conflictAs, created, type Endpoints, withoutNulls } from "../context.ts";
import { REF_ENDPOINTS } from "./refs.ts";

const SYNC_MESSAGES = {
  none: "This branch is not behind the upstream.",
  merge: "Successfully fetched and merged from upstream.",
  "fast-forward": "Successfully fetched and fast-forwarded from upstream.",
};

export const GIT_OBJECT_ENDPOINTS: Endpoints = {
  "GET /git/blobs/{sha}": async (context) => {
    const { sha = "" } = context.params;
    const blob = await context.call(queryBlob, { sha, isRaw: accepts(context, /[.+]raw\b/) });
    return blob instanceof Download
      ? downloadResponse(blob)
      : githubBlob(context.app.url, context.repository, sha, blob);
  },
  "POST /git/blobs": async ({ app, repository, forward, body }) => {
    return created(githubShortBlob(app.url, repository, (await forward(createBlob, body)).sha));
  },

  "GET /git/trees/{tree*}": async ({ app, repository, call, params: { tree = "" }, query }) => {
    // On GitHub any value asks for it, even "false".
    return githubTree(app.url, repository, await call(queryTree, { tree, isRecursive: query.recursive !== undefined }));
  },
  "POST /git/trees": async ({ app, repository, call, forward, body }) => {
    const { sha } = await forward(createTree, body);
    return created(githubTree(app.url, repository, await call(queryTree, { tree: sha })));
  },

  "POST /git/commits": async ({ app, repository, call, forward, body }) => {
    const { sha } = await forward(createCommit, {
      ...body,
      author: signerOf(body.author),
      committer: signerOf(body.committer),
    });
    return created(githubGitCommit(app.url, repository, (await call(showCommit, { ref: sha })).commit));
  },

  "POST /merges": async ({ app, repository, call, forward, body }) => {
    const { sha, outcome } = await forward(mergeBranch, { ...body, message: body.commit_message });
    if (outcome === "none") return undefined;
    return created(githubCommit(app.url, repository, (await call(showCommit, { ref: sha })).commit));
  },
  "POST /merge-upstream": async ({ forward, body }) => {
    const { outcome } = await forward(syncFork, body);
    return { message: SYNC_MESSAGES[outcome], merge_type: outcome, base_branch: String(body.branch) };
  },
  "POST /branches/{branch*}/rename": async (context) => {
    const { forward, params, body } = context;
    await forward(renameBranch, { branch: params.branch, name: body.new_name }).catch(conflictAs(422));
    const renamed = { ...context, params: { ...params, branch: String(body.new_name).trim() } };
    return created((await REF_ENDPOINTS["GET /branches/{branch*}"]?.(renamed)) as Json);
  },
};

function signerOf(sent: Json | undefined): Json | undefined {
  return isObject(sent) ? withoutNulls(sent) : sent;
}
