import { expect, test } from "bun:test";
import { decodeJwt } from "jose";
import { Person } from "../cli/terminal.ts";
import { FOLDER, job, runnerFor, sharedInstance, workflow } from "../support/scene.ts";
import { betweenOrganisations, crewMember, newUser, organisationOf, projectOf, transfer } from "./owners.ts";

const shared = sharedInstance({ outbound_allow: ["127.0.0.1"] });

/** Its pool is the founder's to keep, so it goes on serving the project. */
async function ownRunner(project) {
  const runner = await runnerFor(project);
  const maintainer = { operation: "add-maintainer", pool: project.name, user: project.caller.name };
  await project.instance.admin.post("/api/instance/fleet", maintainer);
  return runner;
}

test("only somebody who speaks for both owners may transfer, and a refusal moves nothing", async () => {
  const { instance } = shared;
  const { project, founder, from, to } = await betweenOrganisations(instance);
  const other = newUser(instance);
  const asCollaborator = await project.withMember(other, "admin");
  await founder.repository({ owner: to, name: "taken" });

  await expect(transfer(asCollaborator, other.name)).rejects.toThrow(`403 Only an owner of ${from}`);
  await expect(transfer(project, other.name)).rejects.toThrow("403 Only an administrator can give");
  await expect(transfer(project, await organisationOf(other))).rejects.toThrow("403 You cannot create");
  await expect(transfer(project, "nobody")).rejects.toThrow("404");
  await expect(transfer(project, from)).rejects.toThrow("409");
  await expect(transfer(project, to, { name: "TAKEN" })).rejects.toThrow("409");
  await expect(transfer(project, to, { name: "../up" })).rejects.toThrow("422");
  expect((await project.get("/api/repos/show")).repository.owner).toBe(from);

  const twice = await Promise.allSettled([transfer(project, to), transfer(project, to)]);
  expect(twice.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  const given = await transfer(project.as(instance.admin), other.name);
  expect((await given.get("/api/repos/collaborators")).collaborators).toEqual([]);
  await expect(given.as(founder).get("/api/repos/show")).rejects.toThrow("404");
});

test("it takes what it has along, and leaves the old owner's teams behind", async () => {
  const { instance } = shared;
  const { project, founder, from, to } = await betweenOrganisations(instance, { CODEOWNERS: "" });
  const member = await crewMember(project);
  const friend = newUser(instance);
  await project.withMember(friend);
  await project.push({ CODEOWNERS: `* @${from}/crew` });
  await project.protect({ require_code_owners: true, bypass: [`${from}/crew`] });
  const pull = await project.propose("topic", { "a.txt": "a\n" });
  await project.post("/api/repos/pulls/reviewers", { number: pull.number, add: [member.name, friend.name] });
  await project.post("/api/repos/pulls/auto-merge", { number: pull.number, method: "merge" });
  await project.post("/api/repos/issues", { title: "Quokka sighted", assignees: [member.name, friend.name] });
  await project.post("/api/repos/webhooks", { url: `${instance.url}/no/hook`, events: ["repository"] });
  const fork = await project.forkedBy(member);
  const repositoryId = instance.app.db.column("SELECT id FROM repositories WHERE name = $name ORDER BY id", {
    name: project.name,
  })[0];
  const limited = (caller) => project.as(caller.withToken({ scopes: { contents: "read" }, repositoryId }));
  const [membersToken, friendsToken] = [limited(member), limited(friend)];
  expect((await member.get("/api/notifications")).notifications).not.toEqual([]);

  // A team of the same name there inherits nothing.
  await founder.post("/api/organisations/teams", { organisation: to, team: "crew" });
  const moved = await transfer(project, to);
  expect(await moved.get("/api/repos/collaborators")).toMatchObject({ collaborators: [{ role: "write" }], teams: [] });
  expect((await moved.get("/api/repos/branch-protection")).rules[0].bypass).toEqual([]);
  expect(await moved.pull(pull)).toMatchObject({ auto_merge: null, requested_reviewers: [friend.name] });
  await moved.as(friend).review(pull, "approved");
  await expect(moved.as(friend).merge(pull)).resolves.toMatchObject({ number: pull.number });
  const second = await moved.as(friend).propose("other", { "b.txt": "b\n" });
  await expect(moved.as(friend).merge(second)).rejects.toThrow("It needs an administrator's approval");

  const search = async (caller) => (await caller.get("/api/search/issues", { q: `quokka org:${to}` })).issues;
  expect(await search(friend)).toMatchObject([{ assignees: [friend.name] }]);
  expect(await search(member)).toEqual([]);
  expect((await member.get("/api/notifications")).notifications).toEqual([]);
  expect(await friendsToken.tip()).toBe(await moved.tip());
  await expect(membersToken.tip()).rejects.toThrow("not found");
  await expect(fork.get("/api/repos/show")).rejects.toThrow("404");

  const [body] = instance.app.db.column("SELECT body FROM webhook_deliveries WHERE event = 'repository'");
  expect(JSON.parse(body)).toMatchObject({
    action: "transferred",
    changes: { owner: { from: { organization: { login: from } } } },
    repository: { full_name: `${to}/${project.name}` },
  });
});

test("each organisation's audit log has its own part, and the old one's does not follow the repository", async () => {
  const { project, founder, from, to } = await betweenOrganisations(shared.instance);
  await (await transfer(project, to)).post("/api/repos/rename", { name: "secret-plan" });
  const logOf = async (organisation) => {
    return (await founder.get("/api/organisations/audit", { organisation, verb: "repository" })).entries;
  };
  const verbs = (entries) => entries.map(({ verb }) => verb.replace("repository.", ""));
  expect(verbs(await logOf(from))).toEqual(["transferred", "created"]);
  expect(JSON.stringify(await logOf(from))).not.toContain("secret-plan");
  expect(verbs(await logOf(to))).toEqual(["renamed", "received"]);
  expect((await project.get("/api/repos/audit", { verb: "repository" })).entries).toHaveLength(4);
});

test("no job of the old owner's time gets the new owner's secrets or identity, and a re-run has only those", async () => {
  const { instance } = shared;
  const { project, founder, from, to } = await betweenOrganisations(instance);
  const runner = await ownRunner(project);
  await founder.post("/api/secrets", { owner: from, name: "OLD", value: "old-value" });
  await founder.post("/api/secrets", { owner: to, name: "NEW", value: "new-value" });
  await project.post("/api/repos/secrets", { name: "OWN", value: "own-value" });
  const jobs = {
    running: job({ permissions: { "id-token": "write" } }),
    later: job({ needs: "running", if: "always()" }),
  };
  const { number } = await project.start(workflow(jobs, { concurrency: "one" }));
  const held = await runner.claim();
  const waiting = await project.start(workflow(jobs, { concurrency: "one" }));

  const moved = await transfer(project, to);
  expect((await moved.run(number)).states).toEqual({ running: "cancelled", later: "cancelled" });
  expect((await moved.run(waiting.number)).state).toBe("cancelled");
  expect(await runner.claim()).toBeNull();
  await expect(runner.send("oidc", held.credential)).rejects.toThrow("ended");
  const headers = { authorization: `Bearer ${held.contexts.secrets.GITHUB_TOKEN}` };
  expect((await fetch(`${instance.url}/api/v3/repos${moved.path}`, { headers })).status).toBe(401);

  await moved.post("/api/repos/workflow-runs/rerun", { number, scope: "all" });
  const again = await runner.claim();
  expect(again.contexts.secrets).toMatchObject({ NEW: "new-value", OWN: "own-value" });
  expect(again.contexts.secrets.OLD).toBeUndefined();
  const claims = decodeJwt((await runner.send("oidc", again.credential)).value);
  expect(claims.sub).toBe(`repo:${to}/${moved.name}:ref:refs/heads/main`);
  expect(JSON.stringify(claims)).not.toContain(`${from}/`);
});

test("a re-run cannot reach a private workflow that stayed behind, and a trigger there stops waiting", async () => {
  const { project, founder, from, to } = await betweenOrganisations(shared.instance);
  const callable = workflow({ build: job() }, { on: "workflow_call" });
  const library = await projectOf(founder, from, { [`${FOLDER}/build.yml`]: callable });
  await project.push({ [`${FOLDER}/deploy.yml`]: workflow({ deploy: job() }, { on: "workflow_dispatch" }) });
  const calling = await project.start(workflow({ call: { uses: `${from}/${library.name}/${FOLDER}/build.yml@main` } }));
  const trigger = { workflow: "deploy.yml", repository: project.path.slice(1), await: true };
  const awaiting = await library.start(workflow({ go: { reviewos: { trigger } } }));
  await shared.instance.quiet();

  await transfer(project, to);
  await shared.instance.quiet();
  expect((await library.run(awaiting.number)).job("go")).toMatchObject({
    state: "failed",
    reason: `The run that it waited for is gone: ${from}/${project.name} was transferred.`,
  });
  const rerun = project.post("/api/repos/workflow-runs/rerun", { number: calling.number, scope: "all" });
  await expect(rerun).rejects.toThrow("may no longer use");
});

test("an environment stays guarded by reviewers who stayed behind, and a schedule gets a new actor", async () => {
  const { instance } = shared;
  const { project, founder, to } = await betweenOrganisations(instance);
  const member = await crewMember(project);
  await project.post("/api/repos/environments", { name: "live", reviewers: [member.name] });
  const nightly = workflow({ deploy: job({ environment: "live" }) }, { on: { schedule: [{ cron: "0 3 * * *" }] } });
  await project.as(member).push({ [`${FOLDER}/nightly.yml`]: nightly });
  const moved = await transfer(project, to);

  await instance.passTime(24 * 60 * 60 * 1000);
  const [{ number, actor }] = await moved.runs();
  expect(actor).toBe(founder.name);
  expect((await moved.run(number)).states).toEqual({ deploy: "paused" });
  const approve = (caller) => moved.as(caller).post("/api/repos/workflow-runs/approve", { number, job: "deploy" });
  await expect(approve(member)).rejects.toThrow("404");
  await expect(approve(founder)).rejects.toThrow("403");
});

test("it leaves somebody else's pool, which then serves no repository rather than all", async () => {
  const { project, to } = await betweenOrganisations(shared.instance);
  const runner = await runnerFor(project);
  await (await transfer(project, to)).start(workflow({ test: job() }));
  expect(await runner.claim()).toBeNull();
});

test("its merge queue is emptied", async () => {
  const { project, to } = await betweenOrganisations(shared.instance);
  await project.protect({ merge_queue: true, required_checks: ["test"] });
  const pull = await project.propose("topic", { "a.txt": "a\n" });
  await project.report(pull.head_sha, "test");
  await project.post("/api/repos/merge-queue/add", { number: pull.number });
  expect(JSON.stringify(await (await transfer(project, to)).get("/api/repos/merge-queue"))).toContain("transferred");
});

test("a private fork goes only to a user who can read its parent, and its pull request follows it", async () => {
  const { instance } = shared;
  const { project } = await betweenOrganisations(instance);
  const member = await crewMember(project);
  const fork = await project.forkedBy(member);
  await fork.change("topic", { "a.txt": "a\n" });
  const proposal = { title: "Change", head: `${member.name}:topic`, base: "main" };
  const { pull } = await project.as(member).post("/api/repos/pulls", proposal);
  await expect(transfer(fork.as(instance.admin), newUser(instance).name)).rejects.toThrow("409 This is a fork");

  const moved = await transfer(fork, await organisationOf(member));
  const head_sha = await moved.change("topic", { "a.txt": "b\n" });
  await instance.quiet();
  expect(await project.pull(pull)).toMatchObject({ head: `${moved.owner}:topic`, head_sha });
});

test("a mirror keeps its source and its password", async () => {
  const { instance } = shared;
  const { project, founder, from, to } = await betweenOrganisations(instance);
  const source = { url: `${instance.url}${project.path}.git`, username: founder.name, password: founder.token };
  const mirror = { owner: from, repo: "mirror" };
  await founder.post("/api/repos/mirror", { ...mirror, ...source });
  await founder.post("/api/repos/transfer", { ...mirror, to });
  const sha = await project.push({ "a.txt": "a\n" });
  await founder.post("/api/repos/mirror/sync", mirror);
  expect((await founder.get(`/api/v3/repos/${to}/mirror/commits/main`)).sha).toBe(sha);
});

test("the settings page, the command and GitHub's endpoint each transfer it", async () => {
  const { instance } = shared;
  const { project, founder, from, to } = await betweenOrganisations(instance);
  const visitor = await founder.browse();
  const settings = await visitor.open(`${project.path}/settings`);
  expect(settings.document.querySelector("[data-key=transfer] .confirmation").textContent).toContain("are cancelled");
  expect((await visitor.press("Transfer", { to })).path).toBe(`/${to}/${project.name}/settings`);

  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: founder.token };
  const line = `repo transfer ${from}/${project.name} ${founder.name} --name mine --yes`;
  expect(await new Person(instance.root, project.tree).runs(line, { env })).toContain(`/${founder.name}/mine.`);

  const path = `/api/v3/repos/${founder.name}/mine/transfer`;
  expect((await founder.request("POST", path, { new_owner: from, team_ids: [1] })).status).toBe(422);
  const answer = await founder.request("POST", path, { new_owner: from, new_name: "back" });
  expect([answer.status, (await answer.json()).full_name]).toEqual([202, `${from}/back`]);
});
