import { afterAll, beforeAll, expect, test } from "bun:test";
import { enabledUser } from "../../src/accounts/accounts.ts";
import { reaches } from "../../src/accounts/scopes.ts";
import { HOUR } from "../../src/common/time.ts";
import { userRole, writersAmong } from "../../src/forge/access.ts";
import { findRepository } from "../../src/forge/repositories.ts";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";

let instance, project, midway;
const github = (path, fields) => instance.admin.get(`/api/v3/repos${project.path}/${path}`, fields);
const numbers = (items) => items.map(({ number }) => number);

beforeAll(async () => {
  instance = await Instance.start();
  project = await Project.create(instance);
  const comment = (number, body) => project.post("/api/repos/issues/comments", { number, body });
  await project.post("/api/repos/issues", { title: "One", labels: ["bug", "ui"], assignees: ["acme"] });
  await project.post("/api/repos/issues", { title: "Two", labels: ["bug"] });
  await project.propose("topic", { "a.txt": "a\n" });
  await project.propose("other", { "b.txt": "b\n" });
  await comment(2, "Early");
  instance.skipTime(HOUR);
  midway = new Date(instance.app.now()).toISOString();
  for (const number of [2, 1]) {
    instance.skipTime(HOUR);
    await comment(number, "Late");
  }
});
afterAll(() => instance.stop());

test.each([
  ["issues", [4, 3, 2, 1]],
  ["issues?direction=asc", [1, 2, 3, 4]],
  ["issues?labels=BUG", [2, 1]],
  ["issues?labels=bug,%20ui", [1]],
  ["issues?labels=bug,Bug", [2, 1]],
  ["issues?labels=bug,absent", []],
  ["issues?assignee=*", [1]],
  ["issues?assignee=none", [4, 3, 2]],
  ["issues?assignee=ACME", [1]],
  ["issues?sort=updated", [1, 2, 4, 3]],
  ["issues?sort=comments", [2, 1, 4, 3]],
  ["issues?sort=updated&direction=asc&per_page=3&page=2", [1]],
  ["issues?state=closed", []],
  ["pulls?sort=long-running&direction=asc", [3, 4]],
  ["commits/topic/pulls", [3]],
])("%s", async (path, expected) => {
  expect(numbers(await github(path))).toEqual(expected);
});

test("since keeps the issues and the comments that were updated from then on", async () => {
  expect(numbers(await github("issues", { since: midway }))).toEqual([2, 1]);
  expect((await github("issues/2/comments", { since: midway })).map(({ body }) => body)).toEqual(["Late"]);
});

test.each(["issues?since=lately", "issues?since=1", "issues?sort=title", "pulls?direction=up"])(
  "%s is refused",
  async (path) => {
    const response = await instance.admin.request("GET", `/api/v3/repos${project.path}/${path}`);
    expect([response.status, (await response.json()).message]).toEqual([
      422,
      expect.stringMatching(/^(since|sort|direction): /),
    ]);
  },
);

test("a cursor follows a sorted list to its end", async () => {
  const search = { sort: "updated", with_pulls: true, limit: 3 };
  const first = await project.get("/api/repos/issues", search);
  const second = await project.get("/api/repos/issues", { ...search, cursor: first.next });
  expect([numbers(first.issues), numbers(second.issues), second.next]).toEqual([[1, 2, 4], [3], null]);
});

test("a note has its kind and fields beside its sentence", async () => {
  const { notes } = await project.get("/api/repos/issues/comments", { number: 2 });
  expect(notes).toMatchObject([{ kind: "labeled", fields: { label: "bug" }, body: 'added the label "bug"' }]);
});

test("the writers among many users are those whom their roles let write", async () => {
  const { db } = instance.app;
  const names = ["owner", "member", "in-team", "reading-team", "writer", "reader", "disabled", "stranger"];
  const users = Object.fromEntries(names.map((name) => [name, instance.user(name)]));
  const idOf = (name) => users[name].account.id;
  await instance.admin.post("/api/organisations", { organisation: "guild" });
  await instance.repository({ owner: "guild", name: "shared" });
  const repository = findRepository(db, "guild", "shared");
  const { id: repositoryId, ownerId: organisationId } = repository;
  for (const role of ["owner", "member"]) db.insert("members", { organisationId, userId: idOf(role), role });
  for (const [name, role] of Object.entries({ "in-team": "write", "reading-team": "read" })) {
    const teamId = db.insert("teams", { organisationId, name });
    db.insert("members", { organisationId, userId: idOf(name), role: "member" });
    db.insert("team_members", { teamId, organisationId, userId: idOf(name) });
    db.insert("team_grants", { repositoryId, teamId, role });
  }
  for (const [name, role] of Object.entries({ writer: "write", reader: "read", disabled: "admin" })) {
    db.insert("collaborators", { repositoryId, userId: idOf(name), role });
  }
  db.update("accounts", { id: idOf("disabled") }, { isDisabled: true });

  const writers = writersAmong(db, repository, names.map(idOf));
  const byRole = names.filter((name) => {
    const user = enabledUser(db, idOf(name));
    return user && reaches(userRole(db, user, repository), "write");
  });
  expect(byRole).toEqual(["owner", "in-team", "writer"]);
  expect(names.filter((name) => writers.has(idOf(name)))).toEqual(byRole);
});

test("a cursor skips nothing when those before it move", async () => {
  const stale = await Project.create(instance);
  for (const title of ["a", "b", "c", "d"]) await stale.post("/api/repos/issues", { title });
  const search = { sort: "updated", direction: "asc", limit: 2 };
  const { issues, next } = await stale.get("/api/repos/issues", search);
  instance.skipTime(HOUR);
  for (const { number } of issues) await stale.post("/api/repos/issues/comments", { number, body: "Still wanted?" });
  expect(numbers((await stale.get("/api/repos/issues", { ...search, cursor: next })).issues)).toEqual([3, 4]);
});

test("q finds its words in any order", async () => {
  expect(numbers((await project.get("/api/repos/pulls", { q: "TOPIC add" })).pulls)).toEqual([3]);
});

test("closing with a comment does both or neither, and the reason can be changed afterwards", async () => {
  const other = await Project.create(instance);
  await other.post("/api/repos/issues", { title: "Bug" });
  const visitor = await instance.admin.browse();
  const show = async () => (await other.get("/api/repos/issues/show", { number: 1 })).issue;
  await visitor.open(`${other.path}/issues/1`);
  expect([(await visitor.press("Close", { body: "x".repeat(70_000) })).status, (await show()).state]).toEqual([
    422,
    "open",
  ]);
  expect((await visitor.press("Close", { body: "Done at last" })).text).toMatch(/Done at last.*closed this/s);
  await other.post("/api/repos/issues/update", { number: 1, state: "closed", state_reason: "not_planned" });
  expect(await show()).toMatchObject({ state: "closed", state_reason: "not_planned" });
});

test("a ref's address leads to that ref, whatever its name", async () => {
  await project.push({ "c.txt": "c" }, { ref: "refs/heads/topic#2" });
  const { url } = await github("git/ref/heads/topic%232");
  expect((await instance.admin.get(new URL(url).pathname)).ref).toBe("refs/heads/topic#2");
});
