import { expect, test } from "bun:test";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";
import { Person } from "./terminal.ts";

const shared = sharedInstance();

test("rules are set, and a stack is landed, from the command line", async () => {
  const { instance } = shared;
  const project = await Project.create(instance);
  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: project.caller.token };
  const run = (line) => new Person(instance.root).runs(`${line} --repo ${project.path.slice(1)}`, { env });

  await run("rules merging --methods squash");
  await run("rules tag v* --bypass acme");
  await run("rules branch main --check test --up-to-date true");
  expect(await run("rules branch main --bypass acme")).toContain("required_checks=test require_up_to_date bypass=acme");
  expect(await run("rules list")).toMatch(/tag +v\* +restrict_creation bypass=acme/);

  const first = await project.propose("first", { "a.txt": "1\n" });
  await project.push({ "a.txt": "2\n" }, { ref: "refs/heads/second" });
  await project.post("/api/repos/pulls", { title: "Second", head: "second", base: "first" });
  expect(await run("pr merge 1 --auto")).toContain('The required check "test" has not reported.');
  expect(await run("pr view 1")).toMatch(
    /Auto-merge is on: it merges \(squash\).*#1 Add first \(this one\)\n +#2 Second/s,
  );
  await project.report(first.head_sha, "test");

  await run("pr update-branch 2 --rebase");
  expect(await run("pr merge 2 --bypass --delete-branch")).toContain("Deleted second.");
  expect(await project.log("main", "%s", "-2")).toEqual(["Second (#2)", "Add first (#1)"]);
});

test("a draft is edited, loses its base, is reopened on another, and is squashed with all its credits", async () => {
  const { instance } = shared;
  const project = await Project.create(instance);
  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: project.caller.token };
  const run = (line) => new Person(instance.root).runs(`${line} --repo ${project.path.slice(1)}`, { env });
  const credit = "Co-authored-by: cy <cy@example.com>";
  await project.change("under", { "a.txt": "1\n" }, `Begin\n\n${credit}`);
  await project.push({ "b.txt": "2\n" }, { ref: "refs/heads/over", message: "Go on" });
  await project.post("/api/repos/pulls", { title: "Old", head: "over", base: "under", draft: true });
  await run("pr edit 1 --title New");
  await run("pr ready 1");

  await project.git("push", "--quiet", project.remote, ":refs/heads/under");
  const reopening = project.post("/api/repos/pulls/update", { number: 1, state: "open" });
  await expect(reopening).rejects.toThrow("Reopen it with another base");
  expect((await (await project.caller.browse()).open(`${project.path}/pull/1`)).text).toContain("Reopen it on");
  await run("pr reopen 1 --base main");
  expect(await run("pr view 1")).toContain("It can be merged.");
  await run("pr merge 1 --squash");
  expect(await project.log("main", "%s %(trailers:separator=%x2C)", "-1")).toEqual([`New (#1) ${credit}`]);
});
