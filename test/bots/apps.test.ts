import { describe, expect, test } from "bun:test";
import { generateKeyPairSync } from "node:crypto";
import { authenticateToken } from "../../src/accounts/tokens.ts";
import { HOUR } from "../../src/common/time.ts";
import { can } from "../../src/forge/access.ts";
import { readableIds } from "../../src/forge/readable.ts";
import { allRepositories } from "../../src/forge/repositories.ts";
import { restDescription } from "../github/description.ts";
import { TestApp } from "../support/apps.ts";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();

const WRITER = "contents=write,pull_requests=write,issues=write";

/** A new user's repository, with an app on it. `asBot` is the repository as one of the app's tokens sees it. */
async function installed(permissions = WRITER, fields = {}) {
  const { instance } = shared;
  const owner = instance.user(instance.uniqueName("owner"));
  const project = await Project.create({ repository: (options) => owner.repository(options) });
  const app = await TestApp.installedOn(project, { permissions, ...fields });
  return { instance, owner, project, app, asBot: project.as(await app.token()) };
}

const reads = (repository) => repository.get("/api/repos/show");

describe("an app's JWT", () => {
  test("is taken by either id, and refused in GitHub's words if it is forged or out of its time", async () => {
    const { instance, app, project } = await installed();
    const now = Math.floor(instance.app.now() / 1000);
    const ask = (claims, key) => app.signed(claims, key).get("/api/app");
    for (const iss of [app.id, String(app.id), app.client_id]) expect((await ask({ iss })).app.name).toBe(app.name);

    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
    await expect(ask({}, privateKey)).rejects.toThrow("401 A JSON web token could not be decoded");
    for (const [claims, words] of [
      [{ iss: [app.id] }, "could not be decoded"],
      [{ exp: now - 1 }, "must be a numeric value representing the future time"],
      [{ exp: undefined }, "must be a numeric value"],
      [{ exp: now + 3600 }, "is too far in the future"],
      [{ iat: now + 300 }, "'Issued at' claim ('iat') must be an Integer"],
    ]) {
      await expect(ask(claims)).rejects.toThrow(words);
    }
    await expect(reads(project.as(app.signed()))).rejects.toThrow("404");
  });

  test("gets a token through GitHub's endpoints, narrowed to what it asks for, and that can be revoked", async () => {
    const { owner, app, project } = await installed();
    const [second, outside] = [await owner.repository(), await owner.repository()];
    await owner.post("/api/installations", { ...app.address, repositories: [project.name, second.name] });
    const { apps } = octokitFor(project, app.jwt());
    const installation_id = (await apps.getRepoInstallation()).data.id;
    expect((await apps.getUserInstallation({ username: owner.name })).data.app_slug).toBe(app.name);
    expect(await statusOf(octokitFor(outside, app.jwt()).apps.getRepoInstallation())).toBe(404);

    const ask = (fields) => apps.createInstallationAccessToken({ installation_id, ...fields });
    for (const beyond of [
      { repositories: [outside.name] },
      { repository_ids: [99_999] },
      { permissions: { checks: "read" } },
    ]) {
      expect(await statusOf(ask(beyond))).toBe(422);
    }
    const { data } = await ask({ repositories: [project.name], permissions: { issues: "read" } });
    expect((await restDescription()).faultsOf({ $ref: "#/components/schemas/installation-token" }, data)).toEqual([]);
    expect(data.permissions).toEqual({ issues: "read", metadata: "read" });

    const octokit = octokitFor(project, data.token);
    const { repositories } = (await octokit.apps.listReposAccessibleToInstallation()).data;
    expect(repositories.map(({ name }) => name)).toEqual([project.name]);
    expect(await statusOf(octokit.issues.listForRepo())).toBe(200);
    await expect(octokit.issues.create({ title: "No" })).rejects.toThrow("Resource not accessible by integration");
    expect(await statusOf(octokitFor(second, data.token).repos.get())).toBe(404);
    expect((await octokit.users.getByUsername({ username: app.bot })).data.type).toBe("Bot");
    await octokit.apps.revokeInstallationAccessToken();
    expect(await statusOf(octokit.repos.get())).toBe(401);
  });
});

describe("an app's token", () => {
  test("pushes and proposes as the bot, which starts runs, and changes workflows only with that permission", async () => {
    const { owner, app, project, asBot } = await installed();
    await project.push({ [WORKFLOW]: workflow(["push", "pull_request"]) });
    const pull = await asBot.propose("update", { "a.txt": "1\n" });
    expect(pull.author).toBe(app.bot);
    const runs = await project.runs({ sha: pull.head_sha });
    expect(runs.map(({ event, actor }) => `${event} ${actor}`).sort()).toEqual([
      `pull_request ${app.bot}`,
      `push ${app.bot}`,
    ]);

    await project.commit({ [WORKFLOW]: workflow("push") });
    expect((await asBot.tryPush("HEAD:refs/heads/update")).stderr).toContain("needs the permission workflows=write");
    const file = { path: ".github/workflows/new.yml", message: "Add", content: btoa(workflow("push")) };
    expect(await statusOf(octokitFor(asBot).repos.createOrUpdateFileContents(file))).toBe(403);

    const permissions = `${WRITER},workflows=write`;
    await owner.post("/api/apps/update", { ...app.address, permissions });
    await owner.post("/api/installations", { ...app.address, permissions });
    expect((await asBot.tryPush("HEAD:refs/heads/update")).status).not.toBe(0);
    expect((await project.as(await app.token()).tryPush("HEAD:refs/heads/update")).status).toBe(0);
  });

  test("commits under the address that Renovate works out for it from GraphQL's viewer", async () => {
    const { app, project, asBot } = await installed();
    const { viewer } = (await asBot.caller.post("/api/graphql", { query: "{ viewer { login databaseId } }" })).data;
    await octokitFor(asBot).repos.createOrUpdateFileContents({ path: "a.txt", message: "Add", content: "" });
    expect(viewer.login).toBe(app.bot);
    expect(await project.log("main", "%ae", "-1")).toEqual([`${viewer.databaseId}+${app.bot}@users.noreply.127.0.0.1`]);
  });

  test("finds its own check runs by the app's id", async () => {
    const { app, project, asBot } = await installed("contents=read,checks=write");
    const [head_sha] = await project.log("main", "%H", "-1");
    await octokitFor(project).checks.create({ name: "by hand", head_sha });
    await octokitFor(asBot).checks.create({ name: "lint", head_sha });
    const { data } = await octokitFor(asBot).checks.listForRef({ ref: "main", app_id: app.id });
    expect(data.check_runs).toMatchObject([{ name: "lint", app: { id: app.id, slug: app.name } }]);
  });

  test("merges later only what the token that asked could have merged", async () => {
    const { instance, app, project, asBot } = await installed(`${WRITER},workflows=write`);
    await project.protect({ required_checks: ["test"] });
    const pull = await project.propose("ci", { [WORKFLOW]: workflow("workflow_dispatch") });
    const turnOn = (repository) => repository.post("/api/repos/pulls/auto-merge", { number: pull.number });
    await turnOn(project.as(await app.token({ permissions: WRITER })));
    await project.report(pull.head_sha, "test");
    await instance.quiet();
    expect(await project.pull(pull)).toMatchObject({ state: "open", auto_merge: null });
    await turnOn(asBot);
    await instance.quiet();
    expect(await project.pull(pull)).toMatchObject({ state: "closed", merged_by: app.bot });
  });

  test("bypasses a rule that lists its app, until it is uninstalled", async () => {
    const { owner, app, project, asBot } = await installed();
    await project.protect({ required_approvals: 1 });
    await project.commit({ "a.txt": "1\n" });
    expect((await asBot.tryPush("HEAD:main")).stderr).toContain("main is protected");
    await project.protect({ required_approvals: 1, bypass: [app.bot, owner.name] });
    await project.post("/api/repos/tag-protection", { tag: "v*", bypass: [app.bot] });
    expect((await asBot.tryPush("HEAD:main", "HEAD:refs/tags/v1")).stderr).toContain("You bypassed a rule");
    const { data } = await octokitFor(project).repos.getBranchProtection({ branch: "main" });
    expect(data.required_pull_request_reviews.bypass_pull_request_allowances.apps).toMatchObject([{ slug: app.name }]);

    await owner.post("/api/installations/delete", app.address);
    expect((await project.get("/api/repos/branch-protection")).rules[0].bypass).toEqual([owner.name]);
    expect((await project.get("/api/repos/tag-protection")).rules[0].bypass).toEqual([]);
    await expect(project.protect({ bypass: [app.bot] })).rejects.toThrow("is not an app that is installed");
  });

  test("approves only while its app can push, and is never called a collaborator", async () => {
    const { owner, app, project, asBot } = await installed();
    await project.protect({ required_approvals: 1 });
    const pull = await project.propose("topic", { "a.txt": "1\n" });
    await asBot.review(pull, "approved", { sha: pull.head_sha });
    const { data } = await octokitFor(project).pulls.listReviews({ pull_number: pull.number });
    expect(data).toMatchObject([{ author_association: "NONE", user: { login: app.bot, type: "Bot" } }]);
    const approved = async () => (await project.get("/api/repos/pulls", { q: "review:approved" })).pulls.length;
    expect(await approved()).toBe(1);

    await owner.post("/api/installations/suspend", app.address);
    expect(await approved()).toBe(0);
    await expect(project.merge(pull)).rejects.toThrow("approval");
    await owner.post("/api/installations/suspend", { ...app.address, suspended: false });
    expect((await project.merge(pull)).merged_by).toBe(owner.name);
  });

  test("reads the same repositories in a list as one by one, and never a fork of a private one", async () => {
    const { instance, owner, app, project } = await installed();
    const fork = await (await (await Project.create(instance)).withMember(owner, "read")).forkedBy(owner);
    const chosen = await app.token();
    await owner.post("/api/installations", { ...app.address, all_repositories: true });
    const later = await owner.repository();
    for (const [{ token }, expected] of [
      [chosen, [project.name]],
      [await app.token(), [later.name, project.name]],
    ]) {
      const { db } = instance.app;
      const actor = authenticateToken(instance.app, token);
      const readable = allRepositories(db).filter((each) => can(db, actor, each, "repository:read"));
      expect(readable.map(({ name }) => name).sort()).toEqual(expected.sort());
      expect(readableIds(db, actor, "repository:read").sort()).toEqual(readable.map(({ id }) => id).sort());
    }
    await expect(owner.post("/api/installations", { ...app.address, repositories: [fork.name] })).rejects.toThrow(
      "fork",
    );
  });
});

describe("trust only narrows", () => {
  test.each([
    ["an hour passes", 401, ({ instance }) => instance.skipTime(HOUR)],
    [
      "its key is deleted",
      401,
      ({ owner, app }) => owner.post("/api/apps/keys/delete", { ...app.address, key_id: app.keyId }),
    ],
    ["the app is uninstalled", 401, ({ owner, app }) => owner.post("/api/installations/delete", app.address)],
    ["the app is deleted", 401, ({ owner, app }) => owner.post("/api/apps/delete", app.address)],
    [
      "the owner is disabled",
      401,
      ({ instance, owner }) => instance.admin.post("/api/instance/users/update", { user: owner.name, disabled: true }),
    ],
    [
      "other repositories are chosen",
      404,
      async ({ owner, app }) =>
        owner.post("/api/installations", { ...app.address, repositories: [(await owner.repository()).name] }),
    ],
  ])("a token stops working when %s", async (_what, status, change) => {
    const scene = await installed();
    await reads(scene.asBot);
    await change(scene);
    await expect(reads(scene.asBot)).rejects.toThrow(String(status));
  });

  test("a transferred repository leaves the installation and its rules' lists, and does not rejoin by coming back", async () => {
    const { instance, owner, app, project, asBot } = await installed();
    await project.protect({ bypass: [app.bot] });
    await project.as(instance.admin).post("/api/repos/transfer", { to: "acme" });
    await expect(reads(asBot)).rejects.toThrow("404");
    await project.as(instance.admin).post("/api/repos/transfer", { to: owner.name });
    await expect(reads(project.as(await app.token()))).rejects.toThrow("404");
    expect((await project.get("/api/repos/branch-protection")).rules[0].bypass).toEqual([]);
  });

  test("a suspension revokes tokens for good, and each side lifts only its own", async () => {
    const { owner, app, asBot } = await installed();
    const byApp = (suspended) =>
      app.signed().post("/api/app/installations/suspend", { installation: app.installation, suspended });
    await owner.post("/api/installations/suspend", app.address);
    await byApp(true);
    await byApp(false);
    await expect(app.token()).rejects.toThrow("403 This installation has been suspended");
    await owner.post("/api/installations/suspend", { ...app.address, suspended: false });
    await reads(asBot.as(await app.token()));
    await expect(reads(asBot)).rejects.toThrow("401");
  });

  test("an app loses a permission at once, and gets one when the installer agrees", async () => {
    const { instance, owner, app } = await installed("issues=write", { public: true });
    const theirs = await instance.repository();
    const address = { owner: "acme", app: app.name };
    const { installation } = await instance.admin.post("/api/installations", {
      ...address,
      repositories: [theirs.name],
    });
    const newToken = async () => theirs.as(await app.token({ installation: installation.id }));
    const open = (asBot) => asBot.post("/api/repos/issues", { title: "Hello" });
    const ask = (permissions) => owner.post("/api/apps/update", { ...app.address, permissions });
    const early = await newToken();
    await open(early);
    await ask("issues=read");
    await expect(open(early)).rejects.toThrow("lacks the permission issues=write");

    await ask("issues=write");
    await expect(open(await newToken())).rejects.toThrow("403");
    await expect(owner.post("/api/installations", { ...address, permissions: "issues=write" })).rejects.toThrow("403");
    await instance.admin.post("/api/installations", { ...address, permissions: "issues=write" });
    await open(await newToken());
    await expect(owner.post("/api/apps/update", { ...app.address, public: false })).rejects.toThrow("1 other owner");
  });

  test("a private app is hidden from others, and a token cannot give an app more than it has", async () => {
    const { instance, owner, app } = await installed();
    const stranger = instance.user(instance.uniqueName("stranger"));
    const install = { app: app.name, all_repositories: true };
    await expect(stranger.post("/api/installations", { ...install, owner: stranger.name })).rejects.toThrow("404");
    expect((await stranger.get("/api/bots/show", { bot: app.bot })).app).toBeNull();
    await expect(instance.admin.post("/api/installations", { ...install, owner: "acme" })).rejects.toThrow(
      "is private",
    );

    const narrow = owner.withToken({ scopes: { administration: "admin" } });
    await expect(narrow.post("/api/apps/keys", app.address)).rejects.toThrow("contents:write");
    await expect(narrow.post("/api/installations", { ...app.address, ...install })).rejects.toThrow("contents:write");
  });

  test("a bot is no user, and its names stay its own through a rename and a deletion", async () => {
    const { instance, owner, app, project, asBot } = await installed();
    await asBot.post("/api/repos/issues", { title: "Hello" });
    await expect(asBot.caller.post("/api/user/tokens", { name: "x", scopes: "contents:read" })).rejects.toThrow("403");
    await expect(project.post("/api/repos/collaborators", { user: app.bot, role: "admin" })).rejects.toThrow("404");
    await expect(instance.admin.post("/api/instance/users/update", { user: app.bot, admin: true })).rejects.toThrow(
      "404",
    );

    await owner.post("/api/apps/rename", { ...app.address, name: "renamed" });
    await reads(asBot);
    await owner.post("/api/apps/delete", app.address);
    expect((await project.get("/api/repos/issues/show", { number: 1 })).issue.author).toBe("renamed[bot]");
    for (const name of [app.name, "renamed", "github-actions", "deploy-key"]) {
      await expect(owner.post("/api/apps", { owner: owner.name, name })).rejects.toThrow("Choose another name");
    }
  });
});
