// Against a real Gitea on loopback.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { chooseWorkflowPaths } from "../../src/workflow/references.ts";
import { Gitea } from "../bench/peers/gitea.ts";
import { OWNER, request } from "../bench/peers/server.ts";
import { sharedInstance } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { lacks, scratchFolder, until } from "../support/shell.ts";
import { importer } from "./importing.ts";

const REPOSITORY = "/repos/guild/app";
const WORKFLOW = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n";
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);

describe.skipIf(lacks("gitea"))("an organisation on Gitea", () => {
  const shared = sharedInstance({}, (instance) => {
    shared.mona = instance.user("mona");
  });
  const { optionsFor } = importer(shared);
  let home, gitea, comments;

  async function call(method, path, body, sudo = OWNER) {
    const isForm = body instanceof FormData;
    const headers = { ...gitea.authorization, sudo, ...(isForm ? {} : { "content-type": "application/json" }) };
    const init = { method, headers, body: isForm ? body : JSON.stringify(body) };
    return JSON.parse((await request(`${gitea.url}/api/v1${path}`, init)) || "null");
  }
  const post = (path, body, sudo) => call("POST", REPOSITORY + path, body, sudo);
  const write = (path, text, more) => post(`/contents/${path}`, { content: btoa(text), ...more });

  function attach(path, name, bytes) {
    const form = new FormData();
    form.set("attachment", new File([bytes], name));
    return post(`${path}/assets`, form);
  }

  function run(...args) {
    const env = { GITEA_TOKEN: gitea.token, FORGEJO_TOKEN: gitea.token };
    return reviewos(["import", ...args, "--json"], optionsFor(shared.instance.admin, env));
  }
  const bring = async () =>
    JSON.parse((await run("gitea", "--organisation", `${gitea.url}/guild`, "--same-names")).stdout);
  const read = (path) => shared.instance.admin.get(`/api/v3${REPOSITORY}${path}`);
  const ours = (path, fields) => shared.instance.admin.get(path, { owner: "guild", repo: "app", ...fields });

  beforeAll(async () => {
    home = await scratchFolder();
    // It does not run as root, and the user that it runs as may not be able to reach where it is installed.
    copyFileSync(Bun.which("gitea"), join(home.path, "gitea"));
    gitea = new Gitea(home.path, join(home.path, "gitea"));
    await gitea.start();
    await gitea.createAdmin();
    const account = { username: "mona", email: "mona@example.invalid", password: crypto.randomUUID() };
    await call("POST", "/admin/users", { ...account, must_change_password: false });
    await call("POST", "/orgs", { username: "guild", visibility: "limited" });
    await call("POST", "/orgs/guild/actions/variables/REGION", { value: "eu" });
    await call("POST", "/orgs/guild/repos", { name: "app", auto_init: true, default_branch: "main" });
    for (const [name, unit] of Object.entries({ "core.team": "repo.code", support: "repo.issues" })) {
      const units_map = { [unit]: "write", "repo.pulls": "write" };
      const { id } = await call("POST", "/orgs/guild/teams", { name, units_map, includes_all_repositories: true });
      await call("PUT", `/teams/${id}/members/mona`);
    }

    await write(".gitea/workflows/ci.yml", WORKFLOW);
    await write("a.txt", "one\ntwo\n", { new_branch: "topic" });
    const label = await post("/labels", { name: "bug", color: "#d73a4a" });
    const milestone = await post("/milestones", { title: "1.0" });
    await post("/issues", { title: "Broken", labels: [label.id], milestone: milestone.id, assignees: ["mona"] });
    await attach("/issues/1", "screen.png", PNG);
    await post("/issues/1/reactions", { content: "heart" }, "mona");
    // More than a page of them.
    comments = [];
    for (let index = 0; index < 52; index++)
      comments.push(await post("/issues/1/comments", { body: `Comment ${index}` }));
    await post("/pulls", { title: "Add a", head: "topic", base: "main" });
    await post("/issues/2/comments", { body: "On the pull request" });
    const onDiff = (body) => [{ path: "a.txt", new_position: 2, body }];
    await post("/pulls/2/reviews", { event: "REQUEST_CHANGES", body: "Not yet", comments: onDiff("Why two?") }, "mona");
    await post("/pulls/2/reviews", { event: "COMMENT", comments: onDiff("It follows one.") });
    await post("/pulls/2/reviews", { event: "PENDING", body: "Unsent", comments: onDiff("Unsent") });
    const release = await post("/releases", { tag_name: "v1", target_commitish: "main", name: "One" });
    await attach(`/releases/${release.id}`, "app.zip", "zipped");
    await post("/branch_protections", { rule_name: "release/*", required_approvals: 2 });
    await post("/branch_protections", { rule_name: "stable", enable_push: false });
    const pushers = { enable_push_whitelist: true, push_whitelist_usernames: ["mona"] };
    await post("/branch_protections", { rule_name: "staging", enable_push: true, ...pushers });
    await post("/branch_protections", { rule_name: "work", enable_push: true });
    await post("/releases", { tag_name: "v2", target_commitish: "main", name: "Two", draft: true });
    await post("/actions/variables/MODE", { value: "fast" });
    await call("PUT", `${REPOSITORY}/actions/secrets/DEPLOY_KEY`, { data: "hidden" });
  });
  afterAll(async () => {
    await gitea?.stop("SIGKILL");
    await home?.[Symbol.asyncDispose]();
  });

  test("comes with its people, history, discussions, releases and settings", async () => {
    const report = await bring();
    expect(report).toMatchObject({
      failures: [],
      repositories: [{ failures: [], workflows: [".gitea/workflows/ci.yml"] }],
    });
    expect(JSON.stringify(report.repositories[0].items)).toContain("DEPLOY_KEY");
    expect(JSON.stringify(report.repositories[0].items)).toContain("cannot be read at the source");
    expect(report.notes.join()).toContain('The team "core.team" is "core-team" here');
    expect(report.repositories[0].notes.join()).not.toMatch(/wiki|draft/);
    // Public there, but its organisation is only for those who sign in.
    expect((await read("")).private).toBe(true);
    expect((await ours("/api/repos/collaborators")).teams).toEqual([{ name: "core-team", role: "write" }]);

    const issue = await read("/issues/1");
    expect(issue).toMatchObject({
      ...{ title: "Broken", user: { login: OWNER }, comments: 52, assignees: [{ login: "mona" }] },
      ...{ labels: [{ name: "bug", color: "d73a4a" }], milestone: { title: "1.0" }, reactions: { heart: 1 } },
    });
    expect(issue.body).toMatch(/^!\[screen\.png\]\(\/assets\/[\w-]+\/screen\.png\)$/);
    expect(await read("/pulls/2")).toMatchObject({ head: { ref: "topic" }, changed_files: 1, comments: 1 });
    expect(await read("/pulls/2/reviews")).toMatchObject([{ state: "CHANGES_REQUESTED", user: { login: "mona" } }]);
    const [question, ...answers] = await read("/pulls/2/comments");
    expect([question, answers]).toMatchObject([{ body: "Why two?", line: 2 }, [{ in_reply_to_id: question.id }]]);

    const [{ id }] = (await read("/releases/latest")).assets;
    expect(await ours("/api/repos/releases/assets/download", { asset: id })).toBe("zipped");
    expect((await ours("/api/repos/branch-protection")).rules).toMatchObject([
      { branch: "release/*", required_approvals: 2, require_code_owners: false },
      { branch: "stable", require_code_owners: true, bypass: [] },
      { branch: "staging", require_code_owners: true, bypass: ["mona"] },
      { branch: "work", require_code_owners: false },
    ]);
    expect((await ours("/api/repos/variables")).variables).toMatchObject([{ value: "fast" }, { value: "eu" }]);
    expect((await ours("/api/repos/workflows")).workflows).toMatchObject([{ path: ".gitea/workflows/ci.yml" }]);
  });

  test("is changed there, and brought up to date", async () => {
    await call("PATCH", `${REPOSITORY}/issues/1`, { title: "Mended", state: "closed" });
    await call("PATCH", `${REPOSITORY}/issues/comments/${comments[0].id}`, { body: "Edited" });
    await call("DELETE", `${REPOSITORY}/issues/comments/${comments[1].id}`);
    await post("/issues", { title: "New" }, "mona");
    const merge = () => post("/pulls/2/merge", { Do: "squash", delete_branch_after_merge: true });
    await until(
      "Gitea to merge",
      () =>
        merge().then(
          () => true,
          () => false,
        ),
      30,
    );
    const { commit } = await call("GET", `${REPOSITORY}/branches/main`);

    expect((await bring()).repositories).toMatchObject([
      { failures: [], conflicts: [], removed: { ref: 1, comment: 1 } },
    ]);
    expect(await read("/issues/1")).toMatchObject({ title: "Mended", state: "closed", comments: 51 });
    expect((await read("/issues/1/comments"))[0].body).toBe("Edited");
    expect((await read("/issues/3")).user.id).toBe(shared.mona.account.id);
    expect(await read("/pulls/2")).toMatchObject({ merged: true, merge_commit_sha: commit.id, changed_files: 1 });
    expect((await read("/pulls/2")).merged_by.login).toStartWith(OWNER);
    expect((await ours("/api/repos/import/authors")).unmatched).not.toContain("ghost");
    expect(await read("/branches")).toMatchObject([{ name: "main", commit: { sha: commit.id } }]);
    expect((await read("/actions/runs")).total_count).toBe(0);
  });

  test("one repository comes by its URL, with a pull request whose branch is gone", async () => {
    const { status } = await run("forgejo", `${gitea.url}/guild/app.git`);
    const pull = await shared.instance.admin.get("/api/v3/repos/acme/app/pulls/2");
    expect([status, pull]).toMatchObject([0, { merged: true, head: { ref: "topic" }, changed_files: 1 }]);
  });

  test("a token that only reads is told of hidden drafts, a wiki and a new name, and a label is renamed", async () => {
    const [label] = await call("GET", `${REPOSITORY}/labels`);
    await call("PATCH", `${REPOSITORY}/labels/${label.id}`, { name: "defect" });
    await post("/wiki/new", { title: "Home", content_base64: btoa("Welcome") });
    await call("PATCH", REPOSITORY, { name: "application" });
    const scopes = ["--token-name", "reader", "--scopes", "read:repository,read:issue,read:organization"];
    const made = await gitea.cli("admin", "user", "generate-access-token", "--username", OWNER, ...scopes);
    const options = optionsFor(shared.instance.admin, { GITEA_TOKEN: /\b[\da-f]{40}\b/.exec(made)[0] });

    const { stdout } = await reviewos(["import", "gitea", "--organisation", `${gitea.url}/guild`], options);
    expect(stdout).toContain("Gitea shows them only to a token that can write.");
    expect(stdout).toContain('The release "v2" is not shown by Gitea to this token');
    expect(stdout).not.toContain("no longer on Gitea");
    expect(stdout).toContain("Its wiki stays behind");
    expect(stdout).toContain("guild/app is now called guild/application on Gitea. Here it is still guild/app.");
    expect(await read("/labels")).toMatchObject([{ name: "defect" }]);
  });
});

test.each([
  [[".gitea", ".forgejo", ".github"], ".github"],
  [[".gitea", ".forgejo"], ".forgejo"],
  [[".gitea"], ".gitea"],
])("of workflows in %p, those in %s are read", (folders, chosen) => {
  const pathIn = (folder) => `${folder}/workflows/ci.yml`;
  expect(chooseWorkflowPaths(folders.map(pathIn))).toEqual([pathIn(chosen)]);
});
