import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { CHECK_STATES, combinedStates } from "../../forge/checks.ts";
import { listIssues } from "../../forge/issues/issues.ts";
import { protectionOf } from "../../forge/protection.ts";
import { upToDate } from "../../forge/pulls/comparison.ts";
import * as merging from "../../forge/pulls/merging.ts";
import { obstaclesTo } from "../../forge/pulls/obstacles.ts";
import * as proposing from "../../forge/pulls/proposing.ts";
import { findPull, pullOf } from "../../forge/pulls/pulls.ts";
import { latestEntry } from "../../forge/queue/entries.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { listCommits } from "../../git/commits.ts";
import { Name, Next, omittable, toPage } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { acting, partFor, requirePart } from "./acting.ts";
import { EntrySummary, summariseEntry } from "./queue-shapes.ts";
import { Body, FILTER_FIELDS, Method, PullSummary, Remark, Sha, summarisePull } from "./shapes.ts";

const MOST_COMMITS_LISTED = 250;

const OnePull = v.object({ pull: PullSummary });
const Checks = v.pipe(v.nullable(v.picklist(CHECK_STATES)), v.description("The combined state of its checks."));

export const listPulls = repositoryOperation({
  route: "GET /api/repos/pulls",
  summary: "List pull requests, newest first",
  ability: "pull:read",
  input: v.object({ ...FILTER_FIELDS, base: omittable(v.string()), head: omittable(v.string()) }),
  output: v.object({ pulls: v.array(v.object({ ...PullSummary.entries, checks: Checks })), next: Next }),
  perform: (context, { state, cursor, limit, ...rest }) => {
    const { app, repository } = context;
    const filter = { ...rest, kind: "pull", state: state === "all" ? undefined : state } as const;
    const [page, next] = toPage(
      listIssues(app.db, repository, filter, limit + 1, cursor),
      limit,
      ({ number }) => number,
    );
    const pulls = page.map((issue) => summarisePull(context, pullOf(app.db, issue)));
    const states = combinedStates(
      app.db,
      repository.id,
      pulls.map(({ head_sha }) => head_sha),
    );
    return { pulls: pulls.map((pull) => ({ ...pull, checks: states.get(pull.head_sha) ?? null })), next };
  },
});

export const showPull = repositoryOperation({
  route: "GET /api/repos/pulls/show",
  summary: "Read a pull request, with whatever stands in the way of merging it",
  ability: "pull:read",
  input: v.object({ number: Positive }),
  output: v.object({
    pull: v.object({
      ...PullSummary.entries,
      obstacles: v.array(v.string()),
      required_checks: v.array(v.string()),
      uses_queue: v.boolean(),
      queue_entry: v.nullable(EntrySummary),
    }),
  }),
  perform: async (context, { number }) => {
    const { app, repository } = context;
    const pull = await upToDate(app, repository, findPull(app.db, repository, number));
    const protection = protectionOf(app.db, repository.id, pull.baseBranch);
    const entry = latestEntry(app.db, pull.id);
    return {
      pull: {
        ...summarisePull(context, pull),
        obstacles: obstaclesTo(app.db, repository, pull),
        required_checks: protection?.requiredChecks ?? [],
        uses_queue: protection?.usesQueue ?? false,
        queue_entry: entry ? summariseEntry(app.db, entry) : null,
      },
    };
  },
});

export const listPullCommits = repositoryOperation({
  route: "GET /api/repos/pulls/commits",
  summary: `List a pull request's latest ${MOST_COMMITS_LISTED} commits, oldest first`,
  ability: "pull:read",
  input: v.object({ number: Positive }),
  output: v.object({
    commits: v.array(
      v.object({ sha: v.string(), message: v.string(), author: v.string(), date: v.string(), checks: Checks }),
    ),
  }),
  perform: async ({ app, repository }, { number }) => {
    const { headSha, baseSha } = findPull(app.db, repository, number);
    const range = { from: headSha, not: [baseSha], limit: MOST_COMMITS_LISTED };
    const commits = (await listCommits(gitDirectory(app, repository), range)).reverse();
    const states = combinedStates(
      app.db,
      repository.id,
      commits.map(({ sha }) => sha),
    );
    return {
      commits: commits.map(({ sha, message, author: { name, date } }) => {
        return { sha, message, author: name, date, checks: states.get(sha) ?? null };
      }),
    };
  },
});

export const openPull = repositoryOperation({
  route: "POST /api/repos/pulls",
  summary: "Open a pull request from a branch, or from a fork's as owner:branch",
  ability: "pull:take-part",
  audit: "pull.opened",
  input: v.object({
    title: Name,
    body: v.optional(Body, ""),
    head: Name,
    base: omittable(Name),
    draft: v.optional(YesOrNo, false),
  }),
  output: OnePull,
  perform: async (context, { title, body, draft: isDraft, ...branches }) => {
    const { app, actor, repository } = context;
    const head = proposing.findHead(app.db, actor, repository, branches.head);
    const proposal = { title, body, head, baseBranch: branches.base ?? repository.defaultBranch, isDraft };
    return { pull: summarisePull(context, await acting(context, (act) => proposing.openPull(act, proposal))) };
  },
});

export const updatePull = repositoryOperation({
  route: "POST /api/repos/pulls/update",
  summary: "Change a pull request's base, or whether it is a draft. For the rest, see /api/repos/issues/update",
  ability: "pull:take-part",
  audit: "pull.updated",
  input: v.object({ number: Positive, base: omittable(Name), draft: v.optional(YesOrNo) }),
  output: OnePull,
  perform: async (context, { number, base, draft }) => {
    const pull = findPull(context.app.db, context.repository, number);
    requirePart(context, pull, partFor(context, pull));
    await acting(context, async (act) => {
      if (base !== undefined) await proposing.retargetPull(act, pull, base);
      if (draft !== undefined) proposing.setDraft(act, pull, draft);
    });
    return { pull: summarisePull(context, pullOf(context.app.db, pull)) };
  },
});

export const mergePull = repositoryOperation({
  route: "POST /api/repos/pulls/merge",
  summary: "Merge, squash or rebase a pull request. With sha, only if that is still its head",
  ability: "pull:merge",
  audit: "pull.merged",
  input: v.object({ number: Positive, method: Method, sha: omittable(Sha), message: omittable(Remark) }),
  output: OnePull,
  perform: async (context, { number, ...request }) => {
    const pull = findPull(context.app.db, context.repository, number);
    return { pull: summarisePull(context, await acting(context, (act) => merging.mergePull(act, pull, request))) };
  },
});
