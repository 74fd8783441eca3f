import { afterAll, beforeAll, expect, test } from "bun:test";
import { sharedInstance } from "../support/scene.ts";
import { Running, reviewos } from "../support/served.ts";
import { startGitHub } from "./github-host.ts";
import { importer } from "./importing.ts";

const users = {};
const shared = sharedInstance({}, (instance) => {
  for (const name of ["mona", "hubot", "olivia", "guest", "founder"]) users[name] = instance.user(name);
});
const { optionsFor } = importer(shared);

const people = (...logins) => logins.map((login) => ({ login }));
const CORE = { id: 1, slug: "core", privacy: "closed" };
const SECRET = { id: 2, slug: "acquisitions", privacy: "secret" };

let host, site, attic;
beforeAll(async () => {
  host = await startGitHub();
  site = await host.add({ id: 8, name: "site", private: false });
  attic = await host.add({ id: 9, name: "attic", private: true, archived: true });
  Object.assign(host.organisation, {
    "": { id: 1, login: "octo-org", default_repository_permission: "none" },
    "/repos": [attic, site, host].map(({ replies }) => {
      const { id, name, private: isPrivate, archived, default_branch, clone_url, owner, has_issues } = replies[""];
      return { id, name, private: isPrivate, archived, default_branch, clone_url, owner, has_issues };
    }),
    "/members": people("octo", "mona", "hubot"),
    "/members?role=admin": people("octo"),
    "/teams": [CORE, SECRET],
    "/teams/core/members": people("mona", "hubot"),
    "/teams/acquisitions/members": people("mona"),
    "/actions/variables": {
      total_count: 2,
      variables: [
        { name: "TEAM", value: "a", visibility: "all" },
        { name: "REGION", value: "us", visibility: "selected" },
      ],
    },
    "/actions/secrets": { total_count: 1, secrets: [{ name: "SIGNING_KEY", visibility: "all" }] },
  });
  host.replies["/teams"] = [{ ...CORE, permission: "maintain" }];
  host.replies["/collaborators"] = [
    { login: "guest", permissions: { pull: true, triage: true, push: false, admin: false } },
  ];
  attic.replies["/teams"] = [{ ...SECRET, permission: "admin" }];
});
afterAll(() => host[Symbol.asyncDispose]());

const command = (...flags) => ["import", "github", "--organisation", `${host.origin}/octo-org`, ...flags];
const run = (...flags) => reviewos(command(...flags), optionsFor(shared.instance.admin));
const get = (path, fields) => shared.instance.admin.get(path, fields);
const organisation = async (name = "octo-org") =>
  (await get("/api/organisations/show", { organisation: name })).organisation;
const rolesIn = (repo) => get("/api/repos/collaborators", { owner: "octo-org", repo });
const canSee = async (name, repo) => (await users[name].request("GET", `/api/v3/repos/octo-org/${repo}`)).ok;

test("a plan covers every repository, and makes nothing", async () => {
  const { status, stdout } = await run("--plan");
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/octo-org\/attic.*octo-org\/site.*gpu.*3 repositories would come/s),
  ]);
  await expect(organisation()).rejects.toThrow("404");
});

test("killed part of the way, it carries on, and all three come as private as they were", async () => {
  const flags = ["--member", "octo=olivia", "--member", "mona=mona"];
  const first = new Running(command(...flags), optionsFor(shared.instance.admin));
  host.intercept = async (path) => void (path === "/pulls/4/reviews" && (await first.stop("SIGKILL")));
  await first.child.exited;
  host.intercept = () => undefined;

  const { status, stdout, stderr } = await run();
  expect([status, stderr]).toEqual([0, expect.stringMatching(/octo-org\/widgets: Comments: 6\n.*3 of 3/s)]);
  expect(stdout).toContain('secrets "SIGNING_KEY" have yet to be set');
  expect(stdout).toContain("3 repositories, 0 conflicts and 0 failures.");
  expect(await get("/api/v3/orgs/octo-org/repos", { sort: "full_name" })).toMatchObject([
    { name: "attic", private: true, archived: true },
    { name: "site", private: false },
    { name: "widgets", private: true },
  ]);
  expect(await get("/api/v3/repos/octo-org/widgets/issues", { state: "all" })).toHaveLength(6);
  expect((await get("/api/v3/repos/octo-org/widgets/issues/1")).user.login).toBe("olivia");
  expect((await get("/api/repos/variables", { owner: "octo-org", repo: "site" })).variables).toMatchObject([
    { name: "TEAM" },
  ]);
});

test("a namesake gets no role, and a secret team stays unknown while its members keep theirs", async () => {
  expect(await organisation()).toMatchObject({
    members: [
      { name: "acme", role: "owner" },
      { name: "mona", role: "member" },
      { name: "olivia", role: "owner" },
    ],
    teams: [{ name: "core", members: ["mona"] }],
  });
  expect(await rolesIn("widgets")).toEqual({ collaborators: [], teams: [{ name: "core", role: "write" }] });
  expect(await rolesIn("attic")).toEqual({ collaborators: [{ name: "mona", role: "admin" }], teams: [] });
  expect([await canSee("mona", "widgets"), await canSee("hubot", "widgets"), await canSee("guest", "widgets")]).toEqual(
    [true, false, false],
  );
});

test("changed at the source, it is brought up to date, and somebody who has left loses their roles", async () => {
  Object.assign(host.organisation, {
    "/members": people("octo", "hubot"),
    "/teams": [{ ...CORE, slug: "platform" }],
    "/teams/platform/members": people("hubot"),
  });
  host.organisation[""].default_repository_permission = "read";
  host.organisation["/actions/variables"].variables[0].value = "b";
  host.replies["/issues"][0].title = "Renamed";
  await site.history.git("commit", "--quiet", "--allow-empty", "--message", "More");
  await shared.instance.admin.post("/api/repos/update", { owner: "octo-org", repo: "site", name: "www" });

  const { status, stdout } = await run("--same-names");
  expect([status, stdout]).toEqual([0, expect.stringContaining("3 repositories, 0 conflicts and 0 failures.")]);
  expect((await organisation()).teams).toEqual([
    { name: "all-members", members: ["hubot", "olivia"] },
    { name: "platform", members: ["hubot"] },
  ]);
  expect((await rolesIn("widgets")).collaborators).toEqual([{ name: "guest", role: "read" }]);
  expect([await canSee("mona", "widgets"), await canSee("mona", "attic"), await canSee("hubot", "widgets")]).toEqual([
    false,
    false,
    true,
  ]);
  expect((await get("/api/v3/repos/octo-org/widgets/issues/1")).title).toBe("Renamed");
  expect((await get("/api/v3/repos/octo-org/www/commits/main")).commit.message).toBe("More");
  expect((await get("/api/repos/variables", { owner: "octo-org", repo: "www" })).variables).toMatchObject([
    { value: "b" },
  ]);
});

test("a list of people that cannot be read takes nobody's role away, and one repository's failure stops no other", async () => {
  host.intercept = (path, { pathname }) => {
    const isDown = path === "/members" || pathname.endsWith("/widgets/environments");
    return isDown && Response.json({ message: "Not now" }, { status: 422 });
  };
  await site.history.git("tag", "v1");
  const { status, stdout } = await run("--json");
  host.intercept = () => undefined;
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      failures: [expect.stringContaining("Members and teams")],
      repositories: [
        { failures: [] },
        { failures: [expect.stringContaining("Settings"), expect.any(String)] },
        { added: { ref: 1 } },
      ],
    },
  ]);
  expect(await canSee("hubot", "widgets")).toBe(true);
});

test("somebody who is no administrator can only invite, and a host that is closed to outsiders has nothing public", async () => {
  host.organisation["/repos"] = host.organisation["/repos"].filter(({ name }) => name === "site");
  host.isClosed = true;
  const { stdout } = await reviewos(command("--owner", "theirs", "--same-names"), optionsFor(users.founder));
  expect(stdout).toContain("hubot has been invited.");
  expect(await organisation("theirs")).toMatchObject({
    members: [{ name: "founder" }],
    invitations: [{ user: "hubot" }],
  });
  expect((await get("/api/v3/repos/theirs/site")).private).toBe(true);
});
