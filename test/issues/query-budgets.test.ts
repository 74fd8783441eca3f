// A list or a page costs as many queries with many rows, by many people, as with few.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";
import { countQueries } from "../support/queries.ts";

/** Each of the people opens an issue, a pull request and a release, and takes part in issue 1 and pull request 2. */
async function busyProject(instance, people) {
  const project = await Project.create(instance);
  await project.post("/api/repos/issues", { title: "Discussed" });
  const pull = await project.propose("reviewed", { "a.txt": "a\n" });
  await project.protect({ required_checks: ["test"], merge_queue: true });
  for (const person of people) {
    const { name } = person;
    const member = await project.withMember(person);
    await member.post("/api/repos/issues", { title: name, labels: [name], assignees: [name] });
    for (const number of [1, 2]) {
      await member.post("/api/repos/issues/update", { number, title: name });
      await member.post("/api/repos/issues/comments", { number, body: name });
      await member.post("/api/repos/issues/reactions", { number, content: "heart" });
    }
    await member.review(pull, "approved", { comments: [{ path: "a.txt", line: 1, body: name }] });
    const { number, head_sha } = await member.propose(name, { [name]: name });
    await member.report(head_sha, "test");
    await member.post("/api/repos/merge-queue/add", { number });
    await member.post("/api/repos/releases", { tag: name });
  }
  return project;
}

let instance, projects, visitor;
beforeAll(async () => {
  instance = await Instance.start();
  const people = ["one", "two", "three", "four"].map((name) => instance.user(name));
  projects = [await busyProject(instance, people.slice(0, 1)), await busyProject(instance, people)];
  visitor = await instance.admin.browse();
});
afterAll(() => instance.stop());

async function expectBudget(budget, read) {
  const counts = [];
  for (const project of projects) counts.push(await countQueries(instance, () => read(project)));
  expect(counts[1]).toBe(counts[0]);
  expect(counts[1]).toBeLessThanOrEqual(budget);
}

test.each([
  ["issues", {}, 14],
  ["issues/comments", { number: 1 }, 10],
  ["labels", {}, 7],
  ["pulls", {}, 15],
  ["pulls/show", { number: 2 }, 27],
  ["pulls/reviews", { number: 2 }, 10],
  ["merge-queue", {}, 13],
  ["releases", {}, 9],
])("/api/repos/%s", (path, fields, budget) =>
  expectBudget(budget, (project) => project.get(`/api/repos/${path}`, fields)),
);

test.each([
  ["issues", 16],
  ["issues?sort=updated&assignee=*", 16],
  ["issues/1/comments", 13],
  ["issues/1/reactions", 10],
  ["labels", 8],
  ["pulls?sort=popularity", 17],
  ["commits/reviewed/pulls", 21],
  ["pulls/2/reviews", 12],
  ["pulls/2/comments", 13],
  ["releases", 11],
])("/api/v3/repos/…/%s", (path, budget) => {
  return expectBudget(budget, (project) => instance.admin.get(`/api/v3/repos${project.path}/${path}`));
});

test.each([
  ["issues", 23],
  ["issues/1", 28],
  ["labels", 14],
  ["pulls", 24],
  ["pull/2", 66],
  ["pull/2/files", 63],
  ["queue", 20],
  ["releases", 16],
])("the page %s", (path, budget) => {
  return expectBudget(budget, async (project) => {
    expect((await visitor.open(`${project.path}/${path}`)).status).toBe(200);
  });
});
