// Asking for reviews, code owners, watching, and what needs a person.
import { beforeAll, expect, test } from "bun:test";
import { Project, WORKFLOW, workflow } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();
const people = {};

const inGuild = (path, fields) =>
  shared.instance.admin.post(`/api/organisations/${path}`, { organisation: "guild", ...fields });

beforeAll(async () => {
  const { instance } = shared;
  await instance.admin.post("/api/organisations", { organisation: "guild" });
  for (const name of ["author", "first", "second", "reader", "stranger"]) people[name] = instance.user(name);
  for (const user of ["author", "first", "second"]) {
    await inGuild("invitations", { user });
    await people[user].post("/api/user/invitations/answer", { organisation: "guild", accept: true });
  }
});

/** `team` has "author" and "second" in it, and can write. The project is used as "author". */
async function scene(files = {}, options = {}) {
  const { instance } = shared;
  const project = await Project.create(instance, undefined, { owner: "guild", ...options });
  const team = instance.uniqueName("team");
  await project.push({ "README.md": "Hello\n", ...(typeof files === "function" ? files(`@guild/${team}`) : files) });
  await inGuild("teams", { team });
  for (const user of ["author", "second"]) await inGuild("teams/members", { team, user });
  await project.post("/api/repos/teams", { team, role: "write" });
  await project.withMember(people.first);
  await project.withMember(people.reader, "read");
  const as = (name) => project.as(people[name]);
  const ask = async (by, fields) => {
    return (await as(by).post("/api/repos/pulls/reviewers", { number: 1, ...fields })).pull.requested_reviewers;
  };
  const inboxOf = async (name) => {
    await instance.quiet();
    const { notifications } = await people[name].get("/api/notifications");
    return notifications
      .filter(({ repository }) => repository.endsWith(`/${project.name}`))
      .map(({ title }) => title)
      .reverse();
  };
  const needs = async (name, list) => {
    await instance.quiet();
    return (await people[name].get("/api/user/attention"))[list].filter(({ repository }) =>
      repository.endsWith(`/${project.name}`),
    );
  };
  const pull = async () => {
    await instance.quiet();
    return project.pull({ number: 1 });
  };
  return { project, team, fullTeam: `guild/${team}`, as, ask, inboxOf, needs, pull };
}

test("a request waits for a review, is answered by one, and can be made again", async () => {
  const { as, ask, fullTeam, inboxOf, needs, pull } = await scene();
  const opened = await as("author").propose("one", { a: "1" });
  expect(await ask("author", { add: `@First, ${fullTeam.toUpperCase()}` })).toEqual(["first", fullTeam]);
  await ask("author", { add: ["first"] });
  expect(await inboxOf("first")).toEqual(["author asks you to review #1: Add one"]);
  expect(await inboxOf("second")).toContain(`author asks ${fullTeam} to review #1: Add one`);
  expect([(await needs("second", "reviews")).length, await needs("author", "reviews")]).toEqual([1, []]);

  await as("author").review(opened, "commented");
  await as("first").review(opened, "changes_requested");
  expect((await pull()).requested_reviewers).toEqual([fullTeam]);
  expect(await needs("first", "reviews")).toEqual([]);
  expect(await needs("author", "pulls")).toMatchObject([{ number: 1, review: "changes_requested", checks: null }]);
  await as("second").review(opened, "commented");
  expect(await ask("author", { add: "first" })).toEqual(["first"]);
  expect((await inboxOf("first")).filter((title) => title.includes("asks you"))).toHaveLength(2);
  expect(await ask("second", { remove: "FIRST" })).toEqual([]);
});

test("a request that is refused changes nothing, and says why", async () => {
  const { as, ask, pull } = await scene();
  await as("author").propose("one", { a: "1" });
  for (const [name, why] of [
    ["author", "opened it"],
    ["stranger", "cannot see"],
    ["nobody", "There is no user"],
    ["guild", "organisation/team"],
    ["guild/none", "No team named"],
  ]) {
    await expect(ask("author", { add: ["first", name] })).rejects.toThrow(why);
  }
  expect((await pull()).requested_reviewers).toEqual([]);
});

test("an author who cannot write may ask a reviewer again, and nobody else", async () => {
  const { project, as, ask } = await scene({}, { isPrivate: false });
  const fork = await project.forkedBy(people.stranger);
  await fork.change("one", { a: "1" });
  const { pull } = await as("stranger").post("/api/repos/pulls", { title: "Mine", head: "stranger:one" });
  await expect(ask("stranger", { add: "first" })).rejects.toThrow("403");
  await as("first").review(pull, "changes_requested");
  expect(await ask("stranger", { add: "first" })).toEqual(["first"]);
  await expect(ask("stranger", { remove: "first" })).rejects.toThrow("403");
  await expect(ask("reader", { add: "first" })).rejects.toThrow("403");
});

test("GitHub's endpoints ask and withdraw, and a workflow hears of it", async () => {
  const { project, as, team } = await scene({
    [WORKFLOW]: workflow({ pull_request: { types: ["review_requested"] } }),
  });
  await as("author").propose("one", { a: "1" });
  const path = `/api/v3/repos${project.path}/pulls/1/requested_reviewers`;
  await people.author.post(path, { reviewers: ["first"], team_reviewers: [team] });
  expect(await people.reader.get(path)).toMatchObject({ users: [{ login: "first" }], teams: [{ slug: team }] });
  expect(await project.runs()).toHaveLength(2);
  expect((await people.author.send("DELETE", path, { reviewers: ["first"] })).requested_reviewers).toEqual([]);
});

test("a team that is asked is described as it is in its organisation, with the address of a page", async () => {
  const { project, as, team } = await scene();
  await as("author").propose("one", { a: "1" });
  const path = `/api/v3/repos${project.path}/pulls/1/requested_reviewers`;
  const [asked] = (await people.author.post(path, { team_reviewers: [team] })).requested_teams;
  expect(await people.author.get(`/api/v3/orgs/guild/teams/${team}`)).toMatchObject(asked);
  expect(new URL(asked.html_url).pathname).toBe("/organisations/guild/teams");
});

test("the base's CODEOWNERS asks each owner once, and not while it is a draft", async () => {
  const owners = (team) => ({
    ".github/CODEOWNERS": `\uFEFF*.js @first @reader # who\r\n/docs/ ${team}\r\n/docs/free.md\r\n`,
  });
  const { as, ask, fullTeam, pull } = await scene(owners);
  const changes = { "lib/a.js": "1", "docs/free.md": "1", ".github/CODEOWNERS": "* @second\n" };
  await as("author").propose("one", changes, { draft: true });
  expect((await pull()).requested_reviewers).toEqual([]);
  await as("author").post("/api/repos/pulls/update", { number: 1, draft: false });
  expect((await pull()).requested_reviewers).toEqual(["first"]);
  const inbox = (await people.first.get("/api/notifications")).notifications;
  expect(inbox.slice(0, 2).map(({ title }) => title)).not.toContainEqual(expect.stringContaining("asks for a review"));
  await ask("author", { remove: "first" });
  await as("author").change("one", { "docs/guide.md": "1" });
  expect((await pull()).requested_reviewers).toEqual([fullTeam]);
});

test("a rule needs an owner of each changed file, also of one that is moved away", async () => {
  const files = (team) => ({ CODEOWNERS: `*.js @first\n/docs/ ${team}\n`, "docs/guide.md": "A guide\n" });
  const { project, as, fullTeam, pull } = await scene(files);
  await project.protect({ require_code_owners: true });
  const opened = await as("author").propose("one", {
    "a.js": "1",
    "b.js": "1",
    "docs/guide.md": null,
    "guide.md": "A guide\n",
  });
  expect((await pull()).obstacles).toEqual([
    'It needs the approval of "first", for a.js and 1 other file.',
    `It needs the approval of "${fullTeam}", for docs/guide.md.`,
  ]);
  expect((await project.tryPush("HEAD:main")).stderr).toContain("approval of their code owners");
  await as("first").review(opened, "approved");
  await project.review(opened, "approved");
  await expect(project.merge(opened)).rejects.toThrow(fullTeam);
  await as("second").review(opened, "approved");
  expect((await project.merge(opened)).merged_by).toBe("acme");
});

test("files whose owners have gone need an administrator, and an author's own need somebody else", async () => {
  const { project, as, team, pull } = await scene((name) => ({ CODEOWNERS: `/a ${name}\n/b @first\n` }));
  await project.withMember(people.author);
  await project.protect({ require_code_owners: true });
  const opened = await as("first").propose("one", { a: "1", b: "1" });
  await inGuild("teams/delete", { team });
  expect((await pull()).obstacles).toEqual([
    expect.stringContaining("an administrator's"),
    expect.stringContaining("somebody else"),
  ]);
  await as("author").review(opened, "approved");
  expect((await pull()).obstacles).toEqual([expect.stringContaining("an administrator's")]);
  await project.review(opened, "approved");
  expect((await pull()).obstacles).toEqual([]);
});

test("a change of CODEOWNERS on the base applies to what is already open", async () => {
  const { project, as, pull } = await scene();
  await as("author").propose("one", { a: "1" });
  await project.change("main", { CODEOWNERS: "* @first\n" });
  await project.protect({ require_code_owners: true });
  expect((await pull()).obstacles).toEqual(['It needs the approval of "first", for a.']);
});

test("maintainers hear of what is new, and everybody can choose more or less", async () => {
  const { project, as, inboxOf } = await scene();
  const levelOf = async (name) => (await as(name).get("/api/repos/watch")).level;
  expect([await levelOf("second"), await levelOf("reader")]).toEqual(["new", "participating"]);
  await as("reader").post("/api/repos/watch", { level: "all" });
  await as("first").post("/api/repos/watch", { level: "ignore" });
  await as("author").post("/api/repos/issues", { title: "Broken", body: "@first" });
  await as("author").post("/api/repos/issues/comments", { number: 1, body: "More" });
  expect(await inboxOf("second")).toEqual(["author opened #1: Broken"]);
  expect(await inboxOf("reader")).toEqual(["author opened #1: Broken", "author commented on #1: Broken"]);
  expect([await inboxOf("first"), await inboxOf("author")]).toEqual([[], []]);

  await project.post("/api/repos/collaborators/remove", { user: "reader" });
  await as("author").post("/api/repos/issues", { title: "Secret" });
  await project.withMember(people.reader, "read");
  expect(await inboxOf("reader")).toHaveLength(2);
});

test("maintainers hear once that a fork's runs wait, and it needs them until it is decided", async () => {
  const { project, as, inboxOf, needs } = await scene({ [WORKFLOW]: workflow("pull_request") }, { isPrivate: false });
  const fork = await project.forkedBy(people.stranger);
  await fork.change("one", { a: "1" });
  await as("stranger").post("/api/repos/pulls", { title: "Mine", head: "stranger:one" });
  await fork.change("one", { a: "2" });
  expect(await inboxOf("first")).toEqual([
    "stranger opened #1: Mine",
    "The runs of #1, from a fork, wait for approval",
  ]);
  expect([(await needs("first", "gates")).length, await needs("reader", "gates")]).toEqual([1, []]);
  for (const { number } of await project.runs({ state: "waiting" })) {
    await project.post("/api/repos/workflow-runs/approve-fork", { number, decision: "approve" });
  }
  expect(await needs("first", "gates")).toEqual([]);
  await fork.change("one", { a: "3" });
  expect(await needs("first", "gates")).toHaveLength(1);
});

test("the home page lists what needs the viewer, but nothing that they can no longer see", async () => {
  const gated = JSON.stringify({ on: "pull_request", jobs: { ask: { reviewos: { block: "Go?" } } } });
  const { project, as, needs } = await scene({ [WORKFLOW]: gated });
  await as("author").propose("one", { a: "1" }, { title: "<b>Unusual</b>" });
  const visitor = await people.author.browse();
  await visitor.open(`${project.path}/pull/1`);
  await visitor.press("Ask", { add: "first" });
  expect((await visitor.open("/")).text).toMatch(
    /Waiting for your approval.*"ask".*Your pull requests.*<b>Unusual<\/b>/s,
  );
  expect((await (await people.first.browse()).open("/")).text).toMatch(/Reviews asked of you.*<b>Unusual/s);

  const narrow = people.first.withToken({ scopes: { account: "read" } });
  expect((await narrow.get("/api/user/attention")).reviews.map(({ title }) => title)).not.toContain("<b>Unusual</b>");
  await project.post("/api/repos/collaborators/remove", { user: "first" });
  expect(await needs("first", "reviews")).toEqual([]);
});

test("the merge box is not green over a request for changes", async () => {
  const { project, as } = await scene();
  const opened = await as("author").propose("one", { a: "1" });
  await project.report(opened.head_sha, "test");
  const visitor = await people.author.browse();
  const headline = async () =>
    (await visitor.open(`${project.path}/pull/1`)).document.querySelector("#merge h2").textContent;
  expect(await headline()).toBe("Ready to merge");
  await as("first").review(opened, "changes_requested");
  expect(await headline()).toBe("It can be merged");
});
