// The server, accounts, organisations and repositories, through Octokit.
import { beforeAll, expect, test } from "bun:test";
import ssh2 from "ssh2";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();
const clientOf = (caller) => octokitFor({ instance: shared.instance, caller, owner: "guild", name: "shop" });
const logins = ({ data }) => data.map(({ login }) => login);
const fullNames = ({ data }) => data.map(({ full_name }) => full_name);
const org = "guild";

let people, ada, bob, eve;
beforeAll(async () => {
  people = ["ada", "bob", "eve"].map((name) => shared.instance.user(name));
  [ada, bob, eve] = people.map(clientOf);
  await people[0].post("/api/organisations", { organisation: org });
  await ada.repos.createInOrg({ org, name: "shop", visibility: "private", auto_init: true, description: "Sells" });
});

test("the root and every answer say which version this is, and a broad token's classic scopes", async () => {
  const headersFor = async ({ token }, path) => {
    const init = { method: "HEAD", headers: { authorization: `token ${token}` } };
    const { status, headers } = await fetch(`${shared.instance.url}/api/v3${path}`, init);
    return [status, headers.get("x-github-enterprise-version"), headers.get("x-oauth-scopes")];
  };
  const { installed_version: version } = (await ada.meta.get()).data;
  expect(await headersFor(people[0], "/")).toEqual([200, version, expect.stringMatching(/^repo, .*read:org/)]);
  expect(await headersFor(people[0].withToken({ scopes: { contents: "write" } }), "/user")).toEqual([
    200,
    version,
    null,
  ]);
  expect(await headersFor({ token: "wrong" }, "")).toEqual([401, version, null]);
});

test("a user reads their addresses, and adds and deletes a key", async () => {
  expect((await ada.users.listEmailsForAuthenticatedUser()).data).toMatchObject([{ email: "ada@noreply.127.0.0.1" }]);
  const key = ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 }).public;
  const { data } = await ada.users.createPublicSshKeyForAuthenticatedUser({ key, title: "Laptop" });
  expect(data).toMatchObject({ key, title: "Laptop" });
  expect(await statusOf(bob.users.createPublicSshKeyForAuthenticatedUser({ key }))).toBe(422);
  expect(await statusOf(ada.users.deletePublicSshKeyForAuthenticatedUser({ key_id: data.id }))).toBe(204);
  expect((await ada.users.getByUsername({ username: "github-actions[bot]" })).data.type).toBe("Bot");
});

test("an invited member joins, is put in a team, and has the team's role", async () => {
  const permission = async () => (await ada.repos.getCollaboratorPermissionLevel({ username: "bob" })).data.permission;
  expect((await ada.orgs.setMembershipForUser({ org, username: "bob" })).data.state).toBe("pending");
  expect(await statusOf(ada.orgs.checkMembershipForUser({ org, username: "bob" }))).toBe(404);
  await bob.orgs.updateMembershipForAuthenticatedUser({ org, state: "active" });
  expect(logins(await bob.orgs.listMembers({ org, role: "admin" }))).toEqual(["ada"]);
  expect(await permission()).toBe("none");

  const team = { org, team_slug: (await ada.teams.create({ org, name: "Web" })).data.slug };
  await ada.teams.addOrUpdateMembershipForUserInOrg({ ...team, username: "bob" });
  await ada.teams.addOrUpdateRepoPermissionsInOrg({ ...team, permission: "push" });
  expect(await permission()).toBe("write");
  expect((await bob.teams.listForAuthenticatedUser()).data).toMatchObject([
    { name: "Web", members_count: 1, repos_count: 1 },
  ]);
  expect(fullNames(await bob.repos.listForAuthenticatedUser())).toEqual(["guild/shop"]);
  expect(fullNames(await bob.repos.listForAuthenticatedUser({ affiliation: "owner" }))).toEqual([]);
  expect(fullNames(await eve.repos.listForOrg({ org }))).toEqual([]);
});

test("collaborators are listed by how they came by their role, and a role that we lack is refused", async () => {
  expect(await statusOf(ada.repos.addCollaborator({ username: "eve", permission: "triage" }))).toBe(422);
  await ada.repos.addCollaborator({ username: "eve", permission: "pull" });
  expect(logins(await ada.repos.listCollaborators())).toEqual(["ada", "bob", "eve"]);
  expect(logins(await ada.repos.listCollaborators({ affiliation: "outside" }))).toEqual(["eve"]);
  expect(logins(await ada.repos.listCollaborators({ permission: "push" }))).toEqual(["ada", "bob"]);
  expect(logins(await ada.issues.listAssignees())).toEqual(["ada", "bob", "eve"]);
  expect(logins(await eve.issues.listAssignees())).toEqual(["eve"]);
});

test("forking twice gives the one fork, with only the default branch if that is asked for", async () => {
  const { sha } = (await ada.repos.getCommit({ ref: "main" })).data;
  await ada.git.createRef({ ref: "refs/heads/next", sha });
  const forks = [await bob.repos.createFork({ default_branch_only: true }), await bob.repos.createFork()];
  expect(forks.map(({ status, data }) => [status, data.full_name])).toEqual(Array(2).fill([202, "bob/shop"]));
  expect((await people[1].get("/api/v3/repos/bob/shop/branches")).map(({ name }) => name)).toEqual(["main"]);
  expect(fullNames(await bob.repos.listForks())).toEqual(["bob/shop"]);
  expect(fullNames(await eve.repos.listForks())).toEqual([]);
});

test("contributors and languages come from the default branch", async () => {
  for (const path of ["main.ts", "vendor/other.go"]) {
    await bob.repos.createOrUpdateFileContents({ path, message: "Add", content: btoa("12345") });
  }
  await bob.issues.create({ title: "Known here" });
  expect((await ada.repos.listLanguages()).data).toEqual({ TypeScript: 5 });
  expect((await ada.repos.listContributors({ anon: "1" })).data).toMatchObject([
    { login: "bob", contributions: 2 },
    { type: "Anonymous", name: "ada", contributions: 1 },
  ]);
});

test("an edit is made whole or not at all", async () => {
  const taken = await ada.repos.createInOrg({ org, name: "shop" }).catch((error) => error);
  expect([taken.status, taken.message]).toEqual([422, expect.stringContaining("name already exists on this account")]);
  await ada.repos.createInOrg({ org, name: "taken" });
  const changes = { default_branch: "next", description: "Other", allow_rebase_merge: false };
  expect(await statusOf(ada.repos.update({ ...changes, name: "taken" }))).toBe(422);
  expect((await ada.repos.get()).data).toMatchObject({ default_branch: "main", description: "Sells" });
  const { data } = await ada.repos.update({ ...changes, name: "store" });
  expect(data).toMatchObject({ ...changes, full_name: "guild/store" });
  expect((await ada.request(`GET /repositories/${data.id}`)).data.name).toBe("store");
  expect(await statusOf(ada.request(`POST /repositories/${data.id}/labels`, { name: "by-id" }))).toBe(201);
  expect(await statusOf(clientOf(shared.instance.user("zed")).request(`GET /repositories/${data.id}/labels`))).toBe(
    404,
  );
});

test("Markdown is rendered without what the sanitiser removes", async () => {
  const { data } = await ada.markdown.render({ text: "**See** #1 <script>x</script>", mode: "gfm", context: "a/b" });
  expect(data).toContain(`<strong>See</strong> <a href="${shared.instance.url}/a/b/issues/1"`);
  expect(data).not.toContain("<script");
});
