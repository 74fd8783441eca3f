import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { Project, workflow } from "../support/project.ts";

let instance, runner;
beforeAll(async () => {
  instance = await Instance.start();
  runner = await instance.stubRunner({ isolation: "sandbox" });
});
afterAll(() => instance.stop());

async function badge(repo, headers = {}, query = "workflow=ci.yml") {
  const response = await fetch(`${instance.url}/api/repos/badge?owner=acme&repo=${repo}&${query}`, { headers });
  const { date: _, ...rest } = response.headers.toJSON();
  return { status: response.status, text: await response.text(), ...rest };
}

test("it shows the branch's last conclusion, is cached until that changes, and ignores a fork's branch of that name", async () => {
  const project = await Project.create(instance, undefined, { isPrivate: false });
  await project.start(JSON.stringify({ name: "<b>&", ...JSON.parse(workflow(["push", "pull_request"])) }));
  await runner.drain();
  const passing = await badge(project.name);
  expect(passing).toMatchObject({
    "content-type": "image/svg+xml",
    text: expect.stringContaining("&lt;b&gt;&amp;: passing"),
  });

  const stranger = instance.user("stranger");
  await project.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  await (await project.forkedBy(stranger)).change("main", { "a.txt": "a\n" });
  await project.as(stranger).post("/api/repos/pulls", { title: "Offer", head: "stranger:main" });
  await runner.drain({ test: "failed" });
  await project.change("main", { "b.txt": "b\n" });
  const cached = { "if-none-match": passing.etag };
  expect(await badge(project.name, cached)).toMatchObject({ status: 304, text: "" });
  await runner.drain({ test: "failed" });
  expect((await badge(project.name, cached)).text).toContain("failing");
});

test("missing, private and never run are the same, byte for byte and header for header", async () => {
  const hidden = await instance.repository();
  const idle = await instance.repository({ isPrivate: false });
  await hidden.start(workflow("push"));
  await runner.drain();
  await idle.start(workflow("push"));
  const missing = await badge("absent");
  expect(missing).toMatchObject({ status: 200, text: expect.stringContaining("unknown") });
  for (const other of [badge(hidden.name), badge(idle.name), badge(idle.name, {}, "workflow=x&branch=y")]) {
    expect(await other).toEqual(missing);
  }

  const visitor = await instance.admin.browse();
  const image = (await visitor.open(`${hidden.path}/workflows`)).document.querySelector("main img").getAttribute("src");
  expect((await visitor.open(image)).html).toContain("passing");
  expect(await (await fetch(instance.url + image)).text()).toBe(missing.text);
});
