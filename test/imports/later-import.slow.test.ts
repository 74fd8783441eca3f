// A team tries this server while work goes on at the source, and imports again.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { gitDirectory, requireRepository } from "../../src/forge/repositories.ts";
import { sharedInstance } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { sh } from "../support/shell.ts";
import { IMAGE, startGitHub } from "./github-host.ts";
import { importer, reader } from "./importing.ts";

const shared = sharedInstance({}, (instance) => {
  shared.mona = instance.user("mona");
});
const { imported, optionsFor } = importer(shared);

const LATER = "2021-01-01T00:00:00Z";
const numbered = (list, wanted) => list.find(({ number }) => number === wanted);

async function tipOf(repository, ref) {
  return (await repository.git("ls-remote", repository.remote, ref)).split("\t")[0];
}

async function expectSilence(repository) {
  await shared.instance.restart();
  await shared.instance.passTime(1000);
  expect(await repository.runs()).toEqual([]);
  expect((await shared.mona.get("/api/notifications")).notifications).toEqual([]);
}

describe("what has changed only at the source", () => {
  let host, repository, again, read, report, tips;
  beforeAll(async () => {
    host = await startGitHub();
    const { replies, history } = host;
    await history.git("branch", "rewritten", history.topic);
    await history.git("branch", "old", history.first);
    ({ repository, again } = await imported(host));
    read = reader(repository);

    await history.git("checkout", "--quiet", "topic");
    const head = await history.commit({ "a.txt": "zero\none\ntwo\nthree\n" }, "refs/pull/4/head");
    await history.git("checkout", "--quiet", "trunk");
    await history.git("merge", "--quiet", history.forked);
    const trunk = await history.commit({
      ".github/workflows/new.yml": "on: push\njobs: { a: { runs-on: x, steps: [run: ls] } }",
    });
    await history.git("branch", "--force", "rewritten", history.forked);
    await history.git("branch", "--move", "old", "old/renamed");
    tips = { head, trunk };

    const open = { title: "Renamed", state: "open", state_reason: "reopened", closed_at: null, locked: false };
    Object.assign(replies["/issues"][0], open, { labels: [{ name: "new" }], assignees: [], updated_at: LATER });
    replies["/issues"] = replies["/issues"].filter(({ number }) => number !== 6);
    replies["/pulls"] = replies["/pulls"].filter(({ number }) => number !== 6);
    const [pushedTo, merged] = [4, 5].map((number) => numbered(replies["/pulls"], number));
    Object.assign(pushedTo, { head: { ...pushedTo.head, sha: head }, requested_reviewers: [{ login: "mona" }] });
    Object.assign(merged, { state: "closed", closed_at: LATER, merged_at: LATER, merge_commit_sha: history.forked });
    replies["/pulls/4/reviews"][1].state = "DISMISSED";
    replies["/issues/comments"] = [{ ...replies["/issues/comments"][0], body: "Edited, for @mona", updated_at: LATER }];
    replies["/milestones"] = [{ ...replies["/issues"][0].milestone, title: "1.1" }];
    Object.assign(replies["/releases"][0], { draft: false, name: "Two", published_at: LATER });
    replies["/actions/variables"].variables[0].value = "asia";
    replies["/actions/organization-variables"].variables.pop();
    replies["/rules/branches/trunk"][0].parameters.required_approving_review_count = 3;
    report = JSON.parse((await again("--json")).stdout);
  });
  afterAll(() => host[Symbol.asyncDispose]());

  test("comes without a conflict, a run or a notification, and only once", async () => {
    expect([report.conflicts, report.failures]).toEqual([[], []]);
    await expectSilence(repository);
    const { added, changed, removed, conflicts } = JSON.parse((await again("--json")).stdout);
    expect({ added, changed, removed, conflicts }).toEqual({ added: {}, changed: {}, removed: {}, conflicts: [] });
  });

  test("branches follow, and the report says where a forced one was", async () => {
    expect(await tipOf(repository, "refs/heads/trunk")).toBe(tips.trunk);
    expect(await tipOf(repository, "refs/heads/rewritten")).toBe(host.history.forked);
    expect(await tipOf(repository, "refs/heads/old")).toBe("");
    expect(await tipOf(repository, "refs/heads/old/renamed")).toBe(host.history.first);
    expect(report.notes).toContain(
      `The branch "rewritten" was forced at the source, and now here. It was at ${host.history.topic}.`,
    );
    expect((await repository.get("/api/repos/workflows")).workflows).toHaveLength(2);
  });

  test("issues and comments are edited and deleted, but a deleted issue stays with its comments", async () => {
    expect(await read("/issues/1")).toMatchObject({
      ...{ title: "Renamed", state: "open", closed_at: null, locked: false },
      ...{ labels: [{ name: "new" }], assignees: [], milestone: { title: "1.1" } },
    });
    expect(await read("/issues/1/comments")).toMatchObject([{ body: "Edited, for @mona" }]);
    expect(await read("/issues/6/comments")).toHaveLength(1);
    expect(report.notes).toContain("#6 is no longer on GitHub, and is kept here.");
  });

  test("pull requests move on, with their threads", async () => {
    expect(await read("/pulls/4")).toMatchObject({
      head: { sha: tips.head },
      requested_reviewers: [{ login: "mona" }],
    });
    expect((await read("/pulls/4/comments"))[0].line).toBe(4);
    expect(await read("/pulls/4/reviews")).toMatchObject([{ state: "DISMISSED" }]);
    expect(await read("/pulls/5")).toMatchObject({ merged: true, state: "closed", changed_files: 1 });
  });

  test("releases and settings follow", async () => {
    expect(await read("/releases/tags/v2")).toMatchObject({ name: "Two", draft: false });
    expect((await repository.get("/api/repos/variables")).variables).toMatchObject([{ name: "REGION", value: "asia" }]);
    expect((await repository.get("/api/repos/branch-protection")).rules).toMatchObject([{ required_approvals: 3 }]);
  });
});

test("what has changed on both sides is reported, and stays as it is here", async () => {
  await using host = await startGitHub();
  const { replies, history } = host;
  await history.git("branch", "in-use", history.forked);
  const { repository, again } = await imported(host, { flags: ["--author", "mona=acme"] });
  const read = reader(repository);
  const change = (path, fields) => repository.caller.send("PATCH", `/api/v3/repos${repository.path}${path}`, fields);

  await repository.git("pull", "--quiet", repository.remote, "topic");
  const ours = await repository.push({ "ours.txt": "" }, { ref: "refs/heads/topic" });
  await change("/issues/9", { title: "Ours" });
  const [first, second] = await read("/issues/1/comments");
  for (const { id } of [first, second]) await change(`/issues/comments/${id}`, { body: "Ours" });
  await repository.post("/api/repos/variables", { name: "REGION", value: "ours" });
  await repository.post("/api/repos/variables/delete", { name: "TEAM" });
  await repository.post("/api/repos/pulls", { title: "Opened here", head: "in-use", base: "trunk" });

  await history.git("checkout", "--quiet", "topic");
  const theirs = await history.commit({ "theirs.txt": "" }, "refs/pull/4/head");
  await history.git("branch", "--delete", "--force", "in-use");
  const pull = numbered(replies["/pulls"], 4);
  Object.assign(pull, { state: "closed", merged_at: LATER, head: { ...pull.head, sha: theirs } });
  const issue = Object.assign(numbered(replies["/issues"], 9), { title: "Theirs", body: "Only theirs" });
  replies["/issues"].push({ ...issue, number: 10, title: "Ten" }, { ...issue, number: 11, title: "Eleven" });
  const [comment, , third] = replies["/issues/comments"];
  const onTen = { ...comment, id: 4, issue_url: comment.issue_url.replace(/1$/, "10") };
  replies["/issues/comments"] = [{ ...comment, body: "Theirs" }, third, onTen];
  replies["/actions/variables"].variables[0].value = "theirs";

  const { status, stdout } = await again("--json");
  expect([status, JSON.parse(stdout).conflicts]).toEqual([
    0,
    [
      "The variable REGION changed on both sides: value.",
      `The branch "topic" changed on both sides: it is at ${ours.slice(0, 7)} here, and at ${theirs.slice(0, 7)} at the source.`,
      'The branch "in-use" was deleted at the source, but a pull request that was opened here uses it.',
      "#9 changed on both sides: title.",
      "#4 changed on both sides: state or commits.",
      "#10 was taken on both sides. The one from GitHub is #12 here.",
      "mona's comment of 2020-01-02T03:04:05Z on #1 changed on both sides: body.",
      "acme's comment on #1 was removed at the source, and changed here.",
    ],
  ]);
  expect(await tipOf(repository, "refs/heads/topic")).toBe(ours);
  expect(await read("/pulls/4")).toMatchObject({ state: "open", head: { sha: ours } });
  expect(await read("/issues/9")).toMatchObject({ title: "Ours", body: "Only theirs" });
  expect(await read("/issues/1/comments")).toMatchObject([{ body: "Ours" }, { body: "Ours" }]);
  expect((await repository.get("/api/repos/variables")).variables).toMatchObject([{ value: "ours" }]);
  const titles = await Promise.all([10, 11, 12].map(async (number) => (await read(`/issues/${number}`)).title));
  expect(titles).toEqual(["Opened here", "Eleven", "Ten"]);
  expect([await read("/issues/10/comments"), await read("/issues/12/comments")]).toMatchObject([
    [],
    [{ body: "Comment 1" }],
  ]);
});

test("numbers leave room for the source's, and runs count on from its highest", async () => {
  await using host = await startGitHub();
  const runs = (run_number) => ({ total_count: 1, workflow_runs: [{ run_number }] });
  host.replies["/actions/workflows"] = { total_count: 2, workflows: [{ id: 1 }, { id: 2 }] };
  Object.assign(host.replies, { "/actions/workflows/1/runs": runs(12), "/actions/workflows/2/runs": runs(4711) });
  const { repository } = await imported(host, { flags: ["--reserve-numbers", "1000"] });
  await repository.git("pull", "--quiet", repository.remote, "topic");
  await repository.push({ "new.txt": "" }, { ref: "refs/heads/new" });
  expect((await repository.runs()).at(-1).number).toBe(4712);
  expect((await repository.post("/api/repos/issues", { title: "Next" })).issue.number).toBe(1001);
});

test("reactions come and go, and an author who gets an account later is given what they wrote", async () => {
  await using host = await startGitHub();
  const { replies } = host;
  const heart = (login) => ({ user: { login }, content: "heart" });
  const react = (item, path, ...all) => {
    item.reactions = { total_count: all.length, heart: all.length };
    replies[`${path}/reactions`] = all;
  };
  react(numbered(replies["/issues"], 4), "/issues/4", heart("octo"), heart("hubot"), heart("mona"));
  react(replies["/issues/comments"][0], "/issues/comments/1", heart("octo"));
  const { repository, again } = await imported(host);
  const read = reader(repository);
  const [{ id }] = await read("/issues/1/comments");
  expect(await read(`/issues/comments/${id}/reactions`)).toMatchObject([heart("octo")]);

  const late = shared.instance.user("latecomer");
  const match = ["import", "authors", "octo=latecomer", "--repo", repository.path.slice(1)];
  expect((await reviewos(match, optionsFor(repository.caller))).stdout).toContain("Without an account: hubot\n");
  expect((await read("/issues/1")).user).toMatchObject({ login: "latecomer", id: late.account.id });
  expect(await read("/issues/4/reactions")).toMatchObject(["latecomer", "hubot", "mona"].map(heart));

  const visitor = await repository.caller.browse();
  await visitor.open(`${repository.path}/settings/access`);
  await visitor.press("Match the author", { author: "hubot", user: "acme" });
  expect((await read("/pulls/5")).user.login).toBe("acme");

  react(replies["/issues/comments"][0], "/issues/comments/1");
  replies["/issues"].push({ ...replies["/issues"][0], number: 10 });
  host.requests = [];
  await again();
  expect(await read(`/issues/comments/${id}/reactions`)).toEqual([]);
  expect(host.requests).not.toContain("/issues/4/reactions");
  expect((await read("/issues/10")).user.login).toBe("latecomer");
});

test("images come only from the source's own hosts, and are as private as the repository", async () => {
  await using host = await startGitHub();
  const [own, away] = ["1234", "away"].map((name) => `${host.origin}/user-attachments/assets/${name}`);
  const others = [
    away,
    `${host.otherOrigin}/user-attachments/assets/1`,
    `${host.origin}/user-attachments/assets/../../api/v3/user`,
  ];
  host.replies["/issues/comments"][0].body = [own, ...others].map((link) => `![](${link})`).join(" ");
  const { repository, stdout } = await imported(host);
  const [{ body }] = await reader(repository)("/issues/1/comments");
  const [path, ...rest] = [...body.matchAll(/\((.*?)\)/g)].map(([, link]) => link);
  expect([path, rest]).toEqual([expect.stringMatching(/^\/assets\/[\w-]+\/1234\.png$/), others]);
  expect(stdout).toContain(`${away} stays a link`);
  expect(host.elsewhere).toEqual(["/lfs", "/asset"]);
  const attachment = path.split("/")[2];
  expect(await repository.get("/api/repos/attachments/download", { attachment })).toBe(IMAGE);
  await expect(repository.as(shared.mona).get("/api/repos/attachments/download", { attachment })).rejects.toThrow(
    "404",
  );

  // Anybody could have written this link, to an image of another repository that the token can read.
  host.replies[""].private = false;
  expect((await imported(host)).stdout).toContain(`${own} stays a link`);
});

test("an outage and an unreadable record are told of, the rest comes, and the next try brings them", async () => {
  await using host = await startGitHub();
  const [good, bad, last] = host.replies["/issues/comments"];
  const outage = () => Response.json({ message: "Not now" }, { status: 422 });
  const answers = {
    "/issues/comments": () => Response.json([good, { ...bad, created_at: "some day" }, last]),
    "/hooks": outage,
    "/releases/assets/51": outage,
  };
  host.intercept = (path) => answers[path]?.();
  const { repository, again, status, stdout, stderr } = await imported(host);
  expect([status, stderr]).toEqual([1, expect.stringContaining("3 things did not come. Run this again")]);
  expect(stdout).toMatch(/Did not come\n.*webhooks.*\n.*The record 2 in .*created_at.*\n.*widgets\.zip of v1/);
  expect(await reader(repository)("/issues/6/comments")).toHaveLength(1);

  // A comment that a shifting list leaves out has not been deleted.
  answers["/issues/comments"] = () => Response.json([bad, last]);
  host.intercept = (path) => path === "/issues/comments" && answers[path]();
  const second = await again();
  expect([second.status, second.stdout]).toEqual([
    0,
    expect.stringMatching(/: 1 webhook, 1 comment, 1 release file\.\n$/),
  ]);
});

test("a token that can read less than the first weakens no rule", async () => {
  await using host = await startGitHub();
  const { repository, again } = await imported(host);
  host.replies["/branches/trunk/protection"] = undefined;
  expect((await again()).stdout).toContain("are left as they are, since not all could be read");
  expect((await repository.get("/api/repos/branch-protection")).rules).toMatchObject([
    { required_checks: ["test", "lint"] },
  ]);
});

test("of what 0.1.0 brought, a difference is reported, and a branch only moves forwards", async () => {
  await using host = await startGitHub();
  const { repository, again } = await imported(host);
  const { id } = (await repository.get("/api/repos/show")).repository;
  shared.instance.app.db.update("imported", { repositoryId: id }, { agreed: "{}" });
  host.replies["/issues"][0].title = "Renamed";
  await host.history.git("branch", "--force", "trunk", host.history.forked);
  await host.history.git("branch", "--force", "topic", host.history.forked);
  const { changed, conflicts } = JSON.parse((await again("--json")).stdout);
  expect([changed, conflicts]).toEqual([
    { ref: 1 },
    [expect.stringContaining('"topic"'), "#1 changed on both sides: title."],
  ]);
});

test("over its quota, the history waits with a clear message, and no pull request turns into an issue", async () => {
  await using host = await startGitHub();
  const { admin } = shared.instance;
  const name = shared.instance.uniqueName("small");
  await admin.post("/api/repos", { repo: name, private: true });
  const setQuota = (bytes) => admin.post("/api/repos/quota", { owner: "acme", repo: name, bytes });
  const run = () => reviewos(["import", "github", host.source, "--repo", `acme/${name}`], optionsFor(admin));
  await setQuota(100);
  expect(await run()).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`reviewos repo quota acme/${name} SIZE`),
  });
  await setQuota(0);
  expect((await run()).stdout).toContain("3 pull requests");
});

test("a crash between moving a branch and recording it starts no run", async () => {
  await using host = await startGitHub();
  const { repository } = await imported(host);
  const { app } = shared.instance;
  const { id } = (await repository.get("/api/repos/show")).repository;
  const move = { ref: "refs/heads/trunk", after: host.history.forked };
  app.db.insert("quiet_moves", { repositoryId: id, ...move });
  await sh(["git", "update-ref", move.ref, move.after], { cwd: gitDirectory(app, requireRepository(app.db, id)) });
  await expectSilence(repository);
  expect((await reader(repository)("/branches/trunk")).commit.sha).toBe(move.after);
});

test("what has gone at the source is noticed however much was imported", async () => {
  await using host = await startGitHub();
  const { again } = await imported(host);
  const { db } = shared.instance.app;
  const [repositoryId] = db.column("SELECT max(id) FROM repositories");
  db.transaction(() => {
    for (let number = 0; number < 6000; number++) {
      db.insert("imported", { repositoryId, kind: "tag rule", key: `gone-${number}`, localId: 0, agreed: "{}" });
    }
  });
  await again();
  const sql = "SELECT count(*) FROM imported WHERE repositoryId = $repositoryId AND agreed ->> 'mark' = 'removed'";
  expect(db.column(sql, { repositoryId })).toEqual([6000]);
});
