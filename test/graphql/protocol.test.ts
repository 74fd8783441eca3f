// What holds for any query: errors, limits, paging and batching.
import { beforeAll, describe, expect, test } from "bun:test";
import { getIntrospectionQuery } from "graphql";
import { askGraphql, graphql, mutate, PULL_LIST } from "../support/graphql.ts";
import { octokitFor } from "../support/octokit.ts";
import { Project } from "../support/project.ts";
import { statementsOf } from "../support/queries.ts";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();
const times = (length, make) => Array.from({ length }, (_, index) => make(index)).join(" ");

let project;
beforeAll(async () => {
  project = await Project.create(shared.instance, { "large.txt": "x".repeat(1 << 20) });
  for (const title of "abcde") await project.post("/api/repos/issues", { title });
});

test("Octokit finds it from the REST API's address, and the ids are REST's", async () => {
  const octokit = octokitFor(project);
  const { data: issue } = await octokit.rest.issues.get({ issue_number: 1 });
  const query = "query($id: ID!) { node(id: $id) { ... on Issue { title author { ... on User { id } } } } }";
  expect(await octokit.graphql(query, { id: issue.node_id })).toEqual({
    node: { title: "a", author: { id: issue.user.node_id } },
  });
});

test("what is missing is null, with a typed error beside the rest", async () => {
  const { data, errors } = await askGraphql(
    project,
    '{ REPO { name issue(number: 9) { id } } user(login: "x") { id } }',
  );
  expect(data).toEqual({ repository: { name: project.name, issue: null }, user: null });
  expect(errors.map(({ type, path, message }) => `${type} ${path.join(".")} ${message}`).sort()).toEqual([
    "NOT_FOUND repository.issue Could not resolve to an Issue with the number of 9.",
    "NOT_FOUND user Could not resolve to a User with the login of 'x'.",
  ]);
});

test("fields of one name may differ between the members of a union", async () => {
  const query = "{ REPO { issueOrPullRequest(number: 1) { ... on Issue { state } ... on PullRequest { state } } } }";
  expect((await graphql(project, query)).repository).toEqual({ issueOrPullRequest: { state: "OPEN" } });
});

test("the usual query of introspection is answered", async () => {
  expect((await graphql(project, getIntrospectionQuery())).__schema.queryType.name).toBe("Query");
});

test("a mutation sees what the one before it did", async () => {
  const { repository } = await graphql(project, "{ REPO { issue(number: 5) { id } } }");
  const step = (name) =>
    `${name}(input: { issueId: $id, clientMutationId: "mine" }) { clientMutationId issue { state } }`;
  expect(
    await graphql(project, `mutation($id: ID!) { ${step("closeIssue")} ${step("reopenIssue")} }`, repository.issue),
  ).toEqual({
    closeIssue: { clientMutationId: "mine", issue: { state: "CLOSED" } },
    reopenIssue: { clientMutationId: "mine", issue: { state: "OPEN" } },
  });
});

const DOUBLING = times(14, (n) => `fragment f${n} on User { ...f${n + 1} ...f${n + 1} }`);
const NESTED =
  "issues(first: 100) { nodes { comments(first: 100) { nodes { reactions(first: 100) { nodes { id } } } } } }";
const TEXTS = `object(expression: "main:large.txt") { ... on Blob { ${times(70, (n) => `t${n}: text`)} } }`;
const WIDE = `{ REPO { ${times(100, (n) => `i${n}: issues(first: 5) { nodes { ...wide } }`)} } }
  fragment wide on Issue { ${times(150, (n) => `n${n}: number`)} }`;

test.each([
  ["a query that is not one", "{ viewer {", /^undefined Syntax Error/],
  [
    "a field that we lack",
    "{ viewer { sponsorsListing { id } } }",
    /Field 'sponsorsListing' doesn't exist on type 'User'/,
  ],
  [
    "a mutation that we lack",
    "mutation($i: PinIssueInput!) { pinIssue(input: $i) { issue { id } } }",
    /'pinIssue' doesn't/,
  ],
  ["a list with no size", "{ REPO { issues { nodes { id } } } }", /^MISSING_PAGINATION_BOUNDARIES/],
  ["a page of 101", "query($n: Int = 101) { REPO { issues(first: $n) { totalCount } } }", /^EXCESSIVE_PAGINATION/],
  ["a page of -1", "{ REPO { issues(last: -1) { totalCount } } }", /^INVALID_PAGINATION/],
  ["a cursor that is not one", '{ REPO { issues(first: 1, after: "x") { nodes { id } } } }', /^INVALID_CURSOR/],
  ["a time that is not one", '{ REPO { issues(filterBy: { since: "soon" }) { totalCount } } }', /to DateTime/],
  ["a million nodes", `{ REPO { ${NESTED} } }`, /^MAX_NODE_LIMIT_EXCEEDED .*1,010,100/],
  ["101 ids", `{ nodes(ids: [${times(101, () => '"x"')}]) { id } }`, /^ARGUMENT_LIMIT/],
  ["26 levels", `{ REPO { ${times(24, () => "parent {")} id ${"}".repeat(24)} } }`, /25 levels/],
  ["20,000 levels", `{ ${"a { ".repeat(20_000)}`, /too deeply|Syntax Error/],
  ["fragments that double", `{ viewer { ...f0 } } ${DOUBLING} fragment f14 on User { id }`, /20,000 fields/],
  [
    "introspection in a circle",
    "{ __schema { types { fields { type { fields { type { fields { name } } } } } } } }",
    /nested/,
  ],
  ["an answer of 70 MiB", `{ REPO { ${TEXTS} } }`, /^RESOURCE_LIMITS_EXCEEDED .*64 MiB/],
  ["a qualifier that we lack", '{ search(query: "linked:pr", type: ISSUE) { issueCount } }', /^UNPROCESSABLE/],
])("%s is refused", async (_name, query, expected) => {
  await expect(graphql(project, query)).rejects.toThrow(expected);
});

test("a wide answer within the limits is given", async () => {
  expect((await graphql(project, WIDE)).repository.i99.nodes[4].n149).toBe(5);
});

describe("paging", () => {
  async function readAll(field, isBackwards, onPage = () => {}) {
    const [size, cursor] = isBackwards ? ["last", "before"] : ["first", "after"];
    const query = `query($cursor: String) { REPO { list: ${field.replace("(", `(${size}: 2, ${cursor}: $cursor `)} {
      nodes { id } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } } }`;
    const pages = [];
    for (let next, hasMore = true; hasMore; ) {
      const { nodes, pageInfo } = (await graphql(project, query, { cursor: next })).repository.list;
      pages.push(nodes.map(({ id }) => id));
      await onPage(pages.at(-1));
      [next, hasMore] = isBackwards
        ? [pageInfo.startCursor, pageInfo.hasPreviousPage]
        : [pageInfo.endCursor, pageInfo.hasNextPage];
    }
    return (isBackwards ? pages.reverse() : pages).flat();
  }

  beforeAll(async () => {
    const sha = await project.tip();
    for (const name of "abcde") {
      await project.post("/api/repos/labels", { name });
      await project.post("/api/repos/refs", { ref: `refs/tags/${name}`, sha });
    }
  });

  const LISTS = [
    "issues()",
    "issues(orderBy: { field: UPDATED_AT, direction: DESC })",
    "labels()",
    'refs(refPrefix: "refs/tags/")',
  ];
  test.each(LISTS)("%s gives the same forwards, backwards and whole", async (field) => {
    const { list } = (
      await graphql(
        project,
        `{ REPO { list: ${field.replace("(", "(first: 100 ")} { totalCount edges { node { id } } } } }`,
      )
    ).repository;
    const whole = list.edges.map(({ node }) => node.id);
    expect([list.totalCount, new Set(whole).size]).toEqual([5, 5]);
    expect([await readAll(field, false), await readAll(field, true)]).toEqual([whole, whole]);
  });

  test.each([
    ["issues(states: OPEN)", (issueId) => mutate(project, "closeIssue", { issueId })],
    ["labels()", (id) => mutate(project, "deleteLabel", { id })],
  ])("%s skips nothing for a client that clears away what it has read", async (field, remove) => {
    expect(await readAll(field, false, (ids) => Promise.all(ids.map(remove)))).toHaveLength(5);
  });
});

test("a list of pull requests with checks and reviews takes as many statements for six as for one", async () => {
  const { instance } = shared;
  const workflow = "on: pull_request\njobs: { test: { runs-on: ubuntu-latest, steps: [{ run: 'true' }] } }";
  const repository = await Project.create(instance, { ".github/workflows/ci.yml": workflow });
  await repository.protect({ required_approvals: 1, required_checks: ["test"] });
  const reviewer = await repository.withMember(instance.user("reviewer"));
  const sha = await repository.change("topic", { "topic.txt": "Topic\n" });
  await repository.report(sha, "licences");
  const counts = [];
  for (const number of [1, 2, 3, 4, 5, 6]) {
    await repository.post("/api/repos/refs", { ref: `refs/heads/topic-${number}`, sha });
    await repository.post("/api/repos/pulls", { title: "Topic", head: `topic-${number}` });
    await reviewer.review({ number }, "approved");
    if (number === 1 || number === 6) {
      using _ = instance.holdClock();
      await graphql(repository, PULL_LIST);
      counts.push((await statementsOf(instance, () => graphql(repository, PULL_LIST))).length);
    }
  }
  expect(counts[1]).toBe(counts[0]);
  expect(counts[0]).toBeLessThan(70);

  const [newest] = (await graphql(repository, PULL_LIST)).repository.pullRequests.nodes;
  expect(newest).toMatchObject({ number: 6, reviewDecision: "APPROVED", mergeStateStatus: "BLOCKED" });
  // The other five have runs on the same commit, which are not this one's.
  expect(newest.statusCheckRollup.nodes[0].commit.statusCheckRollup.contexts.nodes).toMatchObject([
    { name: "licences", conclusion: "SUCCESS", checkSuite: { workflowRun: null } },
    { name: "test", status: "QUEUED", conclusion: null },
  ]);
});
