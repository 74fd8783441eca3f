import { expect, test } from "bun:test";
import { AUTHORED_TABLES } from "../../src/forge/rename-account.ts";
import { Person } from "../cli/terminal.ts";
import { betweenOrganisations, crewMember, newUser, organisationOf, projectOf } from "../repositories/owners.ts";
import { job, runnerFor, sharedInstance, workflow } from "../support/scene.ts";
import { Visitor } from "../support/visitor.ts";

const shared = sharedInstance();

function rename(user, name) {
  return shared.instance.admin.post("/api/instance/users/rename", { user, name });
}

test("an old name leads to its account, which alone can take it back", async () => {
  const { instance } = shared;
  const [ada, stranger] = [instance.user("ada"), newUser(instance)];
  const project = await projectOf(ada, "ada");
  await expect(ada.post("/api/instance/users/rename", { user: "ada", name: "eve" })).rejects.toThrow("403");
  for (const name of ["settings", "a/b", ""]) await expect(rename("ada", name)).rejects.toThrow("422");
  await rename("ada", "lovelace");
  await rename("lovelace", "countess");
  expect((await new Visitor(instance.url).open("/Ada")).path).toBe("/countess");
  expect((await ada.get("/api/repos", { owner: "ada" })).repositories).toMatchObject([{ owner: "countess" }]);

  const organisation = await organisationOf(stranger);
  await expect(stranger.post("/api/organisations", { organisation: "ADA" })).rejects.toThrow("409");
  await expect(stranger.post("/api/organisations/rename", { organisation, name: "lovelace" })).rejects.toThrow("409");
  await expect(rename(stranger.name, "ada")).rejects.toThrow("409");
  const unmade = project.remote.replace(project.name, "unmade");
  await expect(project.git("push", unmade, "main")).rejects.toThrow("not found");

  await rename("countess", "ada");
  await rename("ada", "Ada");
  expect((await new Visitor(instance.url).open("/countess")).path).toBe("/Ada");
  expect((await project.tryPush("main")).status).toBe(0);
});

test("what a user wrote shows the new name, and either name finds, mentions and signs in", async () => {
  const { instance } = shared;
  const grace = instance.user("grace");
  const { project, founder } = await betweenOrganisations(instance);
  const hers = await project.withMember(grace);
  await grace.post("/api/user/password", { password: "a long enough password" });
  await hers.post("/api/repos/issues", { title: "Hers", assignees: ["grace"] });
  await hers.post("/api/repos/issues/comments", { number: 1, body: "Mine" });
  await project.post("/api/repos/issues", { title: "Before", body: "@grace" });
  await rename("grace", "hopper");
  await project.post("/api/repos/issues", { title: "After", body: "@grace" });

  const comments = await founder.get(`/api/v3/repos${project.path}/issues/1/comments`);
  expect(comments).toMatchObject([{ user: { login: "hopper" } }]);
  for (const name of ["grace", "hopper"]) {
    const found = async (q) => (await founder.get("/api/search/issues", { q })).issues;
    expect(await found(`author:${name} assignee:${name} commenter:${name}`)).toMatchObject([{ author: "hopper" }]);
    expect(await found(`mentions:${name}`)).toHaveLength(2);
    expect(await founder.get(`/api/v3/repos${project.path}/issues`, { creator: name, assignee: name })).toHaveLength(1);
    expect((await project.get("/api/repos/audit", { actor: name })).entries).not.toEqual([]);
  }
  expect(JSON.stringify(await grace.get("/api/notifications"))).toContain("After");

  const visitor = new Visitor(instance.url);
  await visitor.open("/sign-in");
  await visitor.press("Sign in", { name: "grace", password: "a long enough password" });
  expect((await visitor.open("/settings")).text).toContain("You are hopper.");
});

test("a rename knows every table that records an author", () => {
  const { db } = shared.instance.app;
  const tables = db.column(
    "SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns WHERE columns.name = 'author'",
  );
  expect(tables.sort()).toEqual(AUTHORED_TABLES.toSorted());
});

test("a renamed reviewer still reviews, but not the run that they started under the old name", async () => {
  const { instance } = shared;
  const { project, founder } = await betweenOrganisations(instance);
  const starter = newUser(instance);
  const theirs = await project.withMember(starter);
  const runner = await runnerFor(project);
  await project.post("/api/repos/environments", { name: "live", reviewers: [starter.name, founder.name] });
  const { number } = await theirs.start(workflow({ test: job(), deploy: job({ environment: "live" }) }));
  const held = await runner.claim();
  for (const { name } of [starter, founder]) await rename(name, `${name}-new`);

  const approval = { number, job: "deploy" };
  await expect(theirs.post("/api/repos/workflow-runs/approve", approval)).rejects.toThrow("403 You started this run");
  await project.post("/api/repos/workflow-runs/approve", approval);
  await runner.report(held);
  await runner.drain();
  expect(await project.runs({ actor: `${starter.name}-new` })).toMatchObject([{ state: "succeeded" }]);
});

test("CODEOWNERS goes on meaning a renamed organisation's team, and its secrets still open", async () => {
  const { project, founder, from } = await betweenOrganisations(shared.instance);
  const member = await crewMember(project);
  const runner = await runnerFor(project);
  await founder.post("/api/secrets", { owner: from, name: "SHARED", value: "shared-value" });
  await project.start(workflow({ test: job() }), { CODEOWNERS: `* @${from}/crew` });
  await project.protect({ require_code_owners: true });
  await founder.post("/api/organisations/rename", { organisation: from, name: "guild" });

  const { contexts } = await runner.claim();
  expect([contexts.secrets.SHARED, contexts.github.repository_owner]).toEqual(["shared-value", "guild"]);
  const pull = await project.propose("topic", { "a.txt": "a\n" }, { head: `${from}:topic` });
  await expect(project.merge(pull)).rejects.toThrow('It needs the approval of "guild/crew"');
  await project.as(member).review(pull, "approved");
  await project.merge(pull);
});

test("the pages and the command rename users and organisations", async () => {
  const { instance } = shared;
  const boss = instance.user("boss", { isAdmin: true });
  const organisation = await organisationOf(boss);
  const visitor = await boss.browse();
  await visitor.open(`/organisations/${organisation}/settings`);
  expect((await visitor.press("Rename", { name: "firm" })).path).toBe("/organisations/firm/settings");
  expect((await visitor.open(`/organisations/${organisation}/teams`)).path).toBe("/organisations/firm/teams");
  await visitor.open("/settings");
  await visitor.press("Rename", { name: "chief" });
  await visitor.open("/instance/users?q=chief");
  expect((await visitor.press("Rename", { name: "head" })).text).toContain("User renamed.");

  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: boss.token };
  const person = new Person(instance.root, instance.root);
  expect(await person.runs("account rename boss leader", { env })).toContain(`head is now ${instance.url}/leader.`);
  expect(await person.runs("account rename firm company", { env })).toContain("/company.");
});
