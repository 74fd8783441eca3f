// What an import does when it is told something new, is run twice at once, or meets what has no counterpart here.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { sharedInstance } from "../support/scene.ts";
import { Running, reviewos } from "../support/served.ts";
import { startGitHub } from "./github-host.ts";
import { importer, reader } from "./importing.ts";

const shared = sharedInstance({}, (instance) => {
  for (const name of ["mona", "robert"]) instance.user(name);
});
const { imported, optionsFor } = importer(shared);
const run = (...args) => reviewos(["import", ...args], optionsFor(shared.instance.admin));

describe("a repository", () => {
  let host, repository, again, read, first;
  const label = (id, name) => ({ id, name, color: "d73a4a", description: null });
  const labelNames = async (path) => (await read(path)).map(({ name }) => name);

  beforeAll(async () => {
    host = await startGitHub();
    const { replies } = host;
    replies[""].has_wiki = true;
    await host.add({ id: 70, name: "widgets.wiki" });
    replies["/labels"] = [label(1, "bug"), label(2, "idea"), label(3, "chore")];
    const protections = {
      locked: { lock_branch: { enabled: true } },
      restricted: { restrictions: { users: [{ login: "acme" }], teams: [{ slug: "ops" }], apps: [] } },
      reviewed: { required_pull_request_reviews: { dismiss_stale_reviews: false, required_approving_review_count: 0 } },
      bare: { allow_deletions: { enabled: false } },
    };
    for (const [name, protection] of Object.entries(protections)) {
      await host.history.git("branch", name, host.history.first);
      replies["/branches"].push({ name, protected: true });
      replies[`/branches/${name}/protection`] = protection;
    }
    host.patterns = ["trunk", "release/*"];
    replies["/rulesets"].push({ id: 8 });
    const conditions = { ref_name: { include: ["~DEFAULT_BRANCH", "refs/heads/hotfix/*"], exclude: [] } };
    replies["/rulesets/8"] = { name: "Fixes", target: "branch", enforcement: "active", conditions };
    ({ repository, again, stdout: first } = await imported(host));
    read = reader(repository);
  });
  afterAll(() => host[Symbol.asyncDispose]());

  test("a branch that is closed to pushes there is closed here, except to those who were let in", async () => {
    await repository.git("pull", "--quiet", repository.remote, "trunk");
    const push = (branch) => repository.git("push", "--quiet", repository.remote, `HEAD:refs/heads/${branch}`);
    for (const branch of ["locked", "reviewed"]) await expect(push(branch)).rejects.toThrow(`${branch} is protected`);
    for (const branch of ["bare", "restricted"]) await push(branch);
    const { rules } = await repository.get("/api/repos/branch-protection");
    expect(rules.find(({ branch }) => branch === "restricted")).toMatchObject({ require_code_owners: true });
    expect(first).toContain("Direct pushes to locked are restricted at the source.");
    expect(first).toContain("GitHub limits who can merge into locked.");
    expect(first).toContain('"ops" may push to restricted on GitHub.');
  });

  test("the report names a wiki, and patterns that cover no branch", () => {
    expect(first).toContain("Its wiki stays behind");
    expect(first).toMatch(/The protection of "release\/\*".*"hotfix\/\*" comes only for the branches that exist now/);
  });

  test("from another reviewos server, the report names its patterns and tag rules", async () => {
    await repository.post("/api/repos/branch-protection", { branch: "next/*" });
    const { admin, url } = shared.instance;
    const options = optionsFor(admin, { GITHUB_TOKEN: admin.token });
    const { stdout } = await reviewos(["import", "github", url + repository.path, "--plan"], options);
    expect(stdout).toContain('The protection of "next/*" comes only');
    expect(stdout).toContain('The rules for the tags "v*" did not come.');
    expect(stdout).not.toContain("Direct pushes");
  });

  test("an author is matched once, whether by choice or by having the same name", async () => {
    const match = (pair) => run("authors", pair, "--repo", repository.path.slice(1));
    expect((await match("octo=robert")).status).toBe(0);
    expect((await match("octo=robert")).status).toBe(0);
    const refusals = [await match("OCTO=acme"), await again("--author", "octo="), await match("mona=acme")];
    expect(refusals).toMatchObject(
      ["robert", "robert", "mona"].map((name) => ({
        status: 1,
        stderr: expect.stringContaining(`already matched to ${name}`),
      })),
    );
  });

  test("a later run renames labels, keeps authors, and does not call a hidden draft deleted", async () => {
    const { replies } = host;
    const rename = (name, new_name) =>
      repository.caller.send("PATCH", `/api/v3/repos${repository.path}/labels/${name}`, { new_name });
    await rename("chore", "task");
    replies["/labels"] = [label(4, "bug"), label(1, "defect"), label(2, "Idea"), label(3, "job")];
    replies["/issues"][0].labels = [{ id: 1, name: "defect" }];
    replies["/issues"].push({ ...replies["/issues"][0], number: 10 });
    replies["/releases"].shift();

    const { notes, conflicts } = JSON.parse((await again("--json")).stdout);
    expect(await labelNames("/labels")).toEqual(["bug", "defect", "Idea", "task"]);
    expect(await labelNames("/issues/1/labels")).toEqual(["defect"]);
    expect(conflicts).toEqual(['The label "chore" changed on both sides: name.']);
    expect((await read("/issues/10")).user.login).toBe("robert");
    expect(notes).toContain(
      'The release "v2" is not shown by GitHub to this token, which may not see drafts. It is kept here.',
    );
  });

  test("a second import at once is refused, and a killed one blocks nothing", async () => {
    const reached = Promise.withResolvers();
    const released = Promise.withResolvers();
    host.intercept = (path) => {
      if (path !== "/labels") return undefined;
      reached.resolve();
      return released.promise;
    };
    const command = ["import", "github", host.source, "--repo", repository.path.slice(1)];
    const running = new Running(command, optionsFor(repository.caller));
    await reached.promise;
    host.intercept = () => undefined;
    const second = await again();
    await running.stop("SIGKILL");
    released.resolve();
    expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining("is already running") });
    expect((await again()).status).toBe(0);
  });
});

describe("an organisation", () => {
  let host, site;
  const bring = (...flags) => run("github", "--organisation", `${host.origin}/octo-org`, "--except", "Attic", ...flags);
  const names = async () => (await shared.instance.admin.get("/api/v3/orgs/octo-org/repos")).map(({ name }) => name);

  beforeAll(async () => {
    host = await startGitHub();
    site = await host.add({ id: 8, name: "site", private: true });
    const attic = await host.add({ id: 9, name: "attic", private: true });
    const variables = [{ name: "TEAM", value: "a" }];
    site.replies["/actions/organization-variables"] = { total_count: 1, variables };
    site.replies["/issues"] = [{ number: 1, title: "By bob", state: "open", user: { login: "bob" } }];
    Object.assign(host.organisation, {
      "": { id: 1, login: "octo-org" },
      "/repos": [attic.replies[""], site.replies[""]],
      "/members": [{ login: "bob" }, { login: "stranger" }],
      "/members?role=admin": [],
      "/teams": [],
      "/actions/variables": { total_count: 1, variables: [{ ...variables[0], visibility: "all" }] },
      "/actions/secrets": { total_count: 0, secrets: [] },
    });
  });
  afterAll(() => host[Symbol.asyncDispose]());

  test("its plan asks the server before the organisation exists there", async () => {
    const { stdout } = await bring("--plan");
    expect(stdout).toContain(`0 unknowns on ${shared.instance.url}.`);
    expect(stdout).toContain("would come with 1 variable.");
    expect(stdout).toContain("1 repository would come.");
  });

  test("--except leaves a repository out, and a name that is wrong stops everything", async () => {
    expect(await bring("--except", "atic")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no repository "atic"'),
    });
    await expect(names()).rejects.toThrow("404");
    const { stdout } = await bring("--member", "bob=robert", "--same-names");
    expect(stdout).toContain('These members did not come: "stranger". They have no accounts here.');
    expect(await names()).toEqual(["site"]);
  });

  test("an author cannot be named anew, while a member can, and the report says what follows", async () => {
    expect((await bring("--author", "bob=mona")).stderr).toContain("bob is already matched to robert in octo-org/site");
    site.replies["/issues"].push({ ...site.replies["/issues"][0], number: 2 });
    const { stdout } = await bring("--member", "bob=mona");
    expect(stdout).toContain("The roles of bob were robert's, and are now mona's.");
    expect(stdout).toContain("What bob writes stays robert's in octo-org/site");
    expect((await shared.instance.admin.get("/api/v3/repos/octo-org/site/issues/2")).user.login).toBe("robert");
  });

  test("a repository that was deleted here stays away until it is imported by name, without its owner's variables", async () => {
    await shared.instance.admin.send("DELETE", "/api/v3/repos/octo-org/site");
    for (const flags of [["--plan"], []]) {
      expect((await bring(...flags)).stdout).toContain("site was deleted or transferred here, and is left out.");
    }
    expect(await names()).toEqual([]);
    const { stdout } = await run("github", `${host.origin}/octo-org/site`, "--repo", "octo-org/site", "--json");
    expect(JSON.parse(stdout).added).toEqual({ ref: 1, issue: 2 });
    expect((await bring()).stdout).toContain("1 repository, 0 conflicts and 0 failures.");
  });
});
