// The check runs and statuses of a commit. Of a pull request's head, only those that count for that pull request.
import type { Run } from "../../../engine/records/runs.ts";
import { combinedState } from "../../../forge/checks.ts";
import { checksFor } from "../../../forge/required-checks.ts";
import { githubProgress } from "../../../github/states.ts";
import * as batches from "../../../operations/pulls/check-batches.ts";
import { batchProtections } from "../../../operations/pulls/pull-batches.ts";
import { isFinished } from "../../../protocol/states.ts";
import { type Connection, connectionType, listConnection, type Paging, TOTAL_COUNT } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, extension, type Fields, interfaceType, objectType } from "../definitions.ts";
import { unprocessable } from "../errors.ts";
import { numbered } from "../issues/issues.ts";
import { requireNode } from "../lookup.ts";
import * as nodes from "../nodes.ts";
import { headCommitOf } from "./pulls.ts";

type Check = batches.ShownCheck;
type CheckNode = nodes.CheckNode;
type Rollup = { commit: nodes.CommitNode; checks: CheckNode[] };
type Contexts = Connection & { checks: CheckNode[] };
type RunNode = nodes.Held<Run>;

const UNFINISHED = ["QUEUED", "WAITING", "IN_PROGRESS"];
const CONCLUSIONS = ["SUCCESS", "FAILURE", "CANCELLED", "SKIPPED", "NEUTRAL", "TIMED_OUT", "ACTION_REQUIRED"];
const STATUS_WORDS = ["PENDING", "SUCCESS", "FAILURE", "ERROR"];

const STATUS_STATES = {
  queued: "PENDING",
  running: "PENDING",
  succeeded: "SUCCESS",
  skipped: "SUCCESS",
  failed: "FAILURE",
  cancelled: "FAILURE",
};

const isStatus = ({ suiteId }: Check): boolean => suiteId === undefined;
const statusStateOf = ({ state, word }: Check): string => (word === "error" ? "ERROR" : STATUS_STATES[state]);
const progressOf = ({ state }: Check): string => githubProgress(state).status.toUpperCase();

function conclusionOf({ state, word }: Check): string | undefined {
  const { conclusion } = githubProgress(state);
  return conclusion ? (word ?? conclusion).toUpperCase() : undefined;
}

async function rollupOf(commit: nodes.CommitNode, context: GraphQLContext): Promise<Rollup | null> {
  const { repository, sha, pull } = commit;
  const checks = await (pull
    ? context.load(batches.batchChecksOfPulls, repository, pull.id)
    : context.load(batches.batchChecksOfCommits, repository, sha));
  const toNode = (check: Check): CheckNode =>
    nodes.held(isStatus(check) ? "StatusContext" : "CheckRun", repository, check);
  return checks?.length ? { commit, checks: checks.map(toNode) } : null;
}

/** A job's address is a path on this server. */
function targetOf({ url }: Check, { app }: GraphQLContext): string | null {
  return url?.startsWith("/") ? app.url + url : url;
}

const REQUIRABLE: Fields<CheckNode> = {
  "isRequired(pullRequestId: ID, pullRequestNumber: Int): Boolean!": async (
    check,
    context,
    { pullRequestId: id, pullRequestNumber: number }: { pullRequestId?: string; pullRequestNumber?: number },
  ) => {
    if (!id && !number) unprocessable("A pull request's id or number is required.");
    const pull = await (id
      ? requireNode(context, id, "PullRequest")
      : numbered(context, check.repository, number ?? 0, "PullRequest"));
    const { repository, baseBranch } = pull as nodes.PullNode;
    const protection = await context.load(batchProtections, repository, baseBranch);
    return protection?.requiredChecks.some((name) => checksFor(name, [check]).length > 0) ?? false;
  },
};

const CHECK_RUN = objectType<CheckNode>("CheckRun implements Node & RequirableByPullRequest", {
  ...nodes.ID,
  ...nodes.DATABASE_ID,
  ...nodes.IN_REPOSITORY,
  ...REQUIRABLE,
  "name: String!": ({ name }) => name,
  "title: String": ({ description }) => description,
  "summary: String": ({ summary }) => summary,
  "status: CheckStatusState!": progressOf,
  "conclusion: CheckConclusionState": conclusionOf,
  "text: String": ({ text }) => text,
  "externalId: String": ({ externalId }) => externalId,
  "startedAt: DateTime": ({ startedAt }) => startedAt,
  "completedAt: DateTime": ({ state, completedAt, updatedAt }) =>
    isFinished(state) ? (completedAt ?? updatedAt) : null,
  "detailsUrl: URI": targetOf,
  "url: URI!": (check, context) => {
    const page = check.jobId && targetOf(check, context);
    return page || `${context.app.url}/${check.repository.fullName}/commit/${check.sha}`;
  },
  "checkSuite: CheckSuite!": (check) => check,
});

const STATUS_CONTEXT = objectType<CheckNode>("StatusContext implements Node & RequirableByPullRequest", {
  ...nodes.ID,
  ...REQUIRABLE,
  "context: String!": ({ name }) => name,
  "state: StatusState!": statusStateOf,
  "description: String": ({ description }) => description,
  "targetUrl: URI": targetOf,
  "creator: Actor": ({ by }) => by && nodes.accountNode(by),
  "createdAt: DateTime!": ({ updatedAt }) => updatedAt,
  "commit: Commit": ({ repository, sha }) => nodes.commitNode(repository, sha),
});

const CHECK_SUITE = objectType<CheckNode>("CheckSuite", {
  "databaseId: Int": ({ suiteId }) => suiteId,
  "commit: Commit!": ({ repository, sha }) => nodes.commitNode(repository, sha),
  "workflowRun: WorkflowRun": async ({ repository, jobId, suiteId = 0 }, context) => {
    const run = jobId === null ? undefined : await context.load(batches.batchRuns, repository, suiteId);
    return run && nodes.held("WorkflowRun", repository, run);
  },
});

const WORKFLOW_RUN = objectType<RunNode>("WorkflowRun", {
  ...nodes.DATABASE_ID,
  ...nodes.addressFields<RunNode>(({ repository, number }) => `/${repository.fullName}/run/${number}`),
  "runNumber: Int!": ({ number }) => number,
  "runAttempt: Int!": ({ attempt }) => attempt,
  "displayTitle: String": ({ title }) => title,
  "event: String!": ({ event }) => event,
  "createdAt: DateTime!": ({ createdAt }) => createdAt,
  "workflow: Workflow!": ({ workflowId, workflowName }) => ({ databaseId: workflowId, name: workflowName }),
});

/** Each state is there even with a count of 0. gh shows nothing if either list is empty. */
function countsBy(states: string[], checks: Check[], stateOf: (check: Check) => string): object[] {
  const byState = Map.groupBy(checks, stateOf);
  return states.map((state) => ({ state, count: byState.get(state)?.length ?? 0 }));
}

const runsOf = ({ checks }: Contexts): Check[] => checks.filter((check) => !isStatus(check));
const statusesOf = ({ checks }: Pick<Contexts, "checks">): CheckNode[] => checks.filter(isStatus);

const CONTEXTS: Fields<Contexts> = {
  ...TOTAL_COUNT,
  "checkRunCount: Int!": (contexts) => runsOf(contexts).length,
  "statusContextCount: Int!": (contexts) => statusesOf(contexts).length,
  "checkRunCountsByState: [CheckRunStateCount!]": (contexts) => {
    return countsBy(
      [...UNFINISHED, ...CONCLUSIONS],
      runsOf(contexts),
      (check) => conclusionOf(check) ?? progressOf(check),
    );
  },
  "statusContextCountsByState: [StatusContextStateCount!]": (contexts) =>
    countsBy(STATUS_WORDS, statusesOf(contexts), statusStateOf),
};

const ROLLED_UP: Fields<Rollup> = {
  "commit: Commit": ({ commit }) => commit,
  "state: StatusState!": ({ checks }) => STATUS_STATES[combinedState(checks) ?? "queued"],
};

export const CHECKS: Definition[] = [
  CHECK_RUN,
  STATUS_CONTEXT,
  CHECK_SUITE,
  WORKFLOW_RUN,
  interfaceType("RequirableByPullRequest", REQUIRABLE),
  "type Workflow { databaseId: Int name: String! }",
  "union StatusCheckRollupContext = CheckRun | StatusContext",
  `enum StatusState { ${STATUS_WORDS} }`,
  `enum CheckStatusState { ${UNFINISHED} COMPLETED }`,
  `enum CheckConclusionState { ${CONCLUSIONS} }`,
  `enum CheckRunState { ${UNFINISHED} ${CONCLUSIONS} }`,
  "type CheckRunStateCount { state: CheckRunState! count: Int! }",
  "type StatusContextStateCount { state: StatusState! count: Int! }",
  ...connectionType<Contexts>("StatusCheckRollupContext", { fields: CONTEXTS }),
  objectType<Rollup>("StatusCheckRollup", {
    ...ROLLED_UP,
    "contexts: StatusCheckRollupContextConnection!": ({ checks }, _, paging: Paging): Contexts => {
      return { ...listConnection(checks, paging), checks };
    },
  }),
  objectType<Rollup>("Status", {
    ...ROLLED_UP,
    "contexts: [StatusContext!]!": ({ checks }) => checks,
    "context(name: String!): StatusContext": ({ checks }, _, { name }: { name: string }) => {
      return checks.find((check) => check.name === name);
    },
  }),
  extension<nodes.CommitNode>("Commit", {
    "statusCheckRollup: StatusCheckRollup": rollupOf,
    "status: Status": async (commit, context) => {
      const checks = statusesOf((await rollupOf(commit, context)) ?? { checks: [] });
      return checks.length > 0 ? { commit, checks } : null;
    },
  }),
  extension<nodes.PullNode>("PullRequest", {
    "statusCheckRollup: StatusCheckRollup": (pull, context) => rollupOf(headCommitOf(pull), context),
  }),
];
