// Events, timelines, lists across issues, and searches, through Octokit.
import { beforeAll, expect, test } from "bun:test";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { sharedInstance } from "../support/scene.ts";
import { restDescription } from "./description.ts";

const shared = sharedInstance();
const pluck = (items, name) => items.map((item) => item[name]);

let repository, github, outsider, repo;
beforeAll(async () => {
  const [ada, eve] = ["ada", "evelyn"].map((name) => shared.instance.user(name));
  repository = await ada.repository({ name: "shop", isPrivate: false });
  [github, outsider, repo] = [octokitFor(repository), octokitFor(repository, eve.token), "repo:ada/shop"];
  await github.issues.create({ title: "First", labels: ["bug"], assignees: ["ada"] });
  for (const title of ["Second", "Third"]) await github.issues.update({ issue_number: 1, title });
  await github.issues.createComment({ issue_number: 1, body: "On the issue" });
  await repository.push(
    { "src/cart.ts": "let total = 1;\n", "cart.md": "total\n" },
    { message: "Add a cart (see #1)" },
  );
  await repository.push({ "more.txt": "more\n" }, { ref: "refs/heads/topic" });
  await github.pulls.create({ title: "More", body: "For #1", head: "topic", base: "main" });
  await github.issues.createComment({ issue_number: 2, body: "On the pull request" });
  const hidden = await ada.repository({ name: "shop-plans" });
  await hidden.post("/api/repos/issues", { title: "Secret", body: "About ada/shop#1", assignees: ["ada"] });
  await github.issues.update({ issue_number: 1, state: "closed", state_reason: "not_planned" });
});

test("an issue's events have what each changed", async () => {
  expect((await github.issues.listEvents({ issue_number: 1 })).data).toMatchObject([
    { event: "labeled", label: { name: "bug" } },
    { event: "assigned", assignee: { login: "ada", id: repository.caller.account.id } },
    { event: "renamed", rename: { from: "First", to: "Second" } },
    { event: "renamed", rename: { from: "Second", to: "Third" } },
    { event: "closed", state_reason: "not_planned" },
  ]);
});

test("a timeline fits GitHub's description, and has only the mentions that its reader may see", async () => {
  await github.pulls.requestReviewers({ pull_number: 2, reviewers: ["evelyn"] });
  const { data: review } = await outsider.pulls.createReview({ pull_number: 2, event: "APPROVE" });
  await github.pulls.dismissReview({ pull_number: 2, review_id: review.id, message: "Stale" });
  const timeline = async (client, issue_number) => (await client.issues.listEventsForTimeline({ issue_number })).data;
  const [ofIssue, ofPull] = [await timeline(github, 1), await timeline(github, 2)];
  expect(pluck(ofIssue, "event").slice(4)).toEqual([
    "commented",
    "referenced",
    "cross-referenced",
    "cross-referenced",
    "closed",
  ]);
  expect(ofPull.at(-1).dismissed_review).toEqual({
    state: "approved",
    review_id: review.id,
    dismissal_message: "Stale",
  });
  const description = await restDescription();
  const schema = { $ref: "timeline-issue-events" };
  expect([...ofIssue, ...ofPull].flatMap((item) => description.faultsOf(schema, item))).toEqual([]);
  expect(JSON.stringify(await timeline(outsider, 1))).not.toContain("shop-plans");
});

test("a repository's comments are sorted as asked, and a token for pull requests gets only theirs", async () => {
  const bodies = async (client, fields) => pluck((await client.issues.listCommentsForRepo(fields)).data, "body");
  expect(await bodies(github)).toEqual(["On the issue", "On the pull request"]);
  expect(await bodies(github, { sort: "updated" })).toEqual(["On the pull request", "On the issue"]);
  const narrow = repository.caller.withToken({ scopes: { pull_requests: "read" } });
  await github.repos.update({ private: true });
  expect(await bodies(octokitFor(repository, narrow.token))).toEqual(["On the pull request"]);
  await github.repos.update({ private: false });
});

test.each([
  [{}, ["Secret"]],
  [{ state: "all", labels: "bug" }, ["Third"]],
  [{ filter: "created", since: "2020-01-01T00:00:00Z", direction: "asc" }, ["More", "Secret"]],
  [{ since: "2999-01-01T00:00:00Z" }, []],
])("the caller's issues with %j", async (fields, titles) => {
  expect(pluck((await github.issues.list(fields)).data, "title")).toEqual(titles);
});

test("searches find what they say, for whoever may see it", async () => {
  const find = async (client, kind, q, name) => pluck((await client.search[kind]({ q })).data.items, name);
  expect(await find(github, "repos", "SHOP user:@me is:private", "name")).toEqual(["shop-plans"]);
  expect(await find(outsider, "repos", "shop in:name", "name")).toEqual(["shop"]);
  expect(await find(github, "users", "eve", "login")).toEqual([]);
  expect(await find(github, "users", "Evelyn", "login")).toEqual(["evelyn"]);
  expect(await find(github, "code", `total extension:ts ${repo}`, "path")).toEqual(["src/cart.ts"]);
  expect(await find(github, "commits", `CART "(see" committer-date:>2020-01-01 ${repo}`, "commit")).toMatchObject([
    { message: "Add a cart (see #1)" },
  ]);
  expect(await find(github, "commits", `cart basket ${repo}`, "sha")).toEqual([]);
});

test.each([
  ["repos", "shop stars:>5"],
  ["repos", "shop -plans"],
  ["users", "ada location:here"],
  ["code", "total"],
  ["code", "total language:go repo:ada/shop"],
  ["code", "total filename:cart.md repo:ada/shop"],
  ["commits", "cart merge:true repo:ada/shop"],
])("a search of %s for %s is refused", async (kind, q) => {
  expect(await statusOf(github.search[kind]({ q }))).toBe(422);
});
