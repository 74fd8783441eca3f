import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { numbered } from "../support/project.ts";
import { commit, Tested } from "./reports.ts";

let instance, visitor;
beforeAll(async () => {
  instance = await Instance.start();
  visitor = await instance.admin.browse();
});
afterAll(() => instance.stop());

const texts = (selector) => [...visitor.page.document.querySelectorAll(selector)].map((each) => each.textContent);

test("the Tests tab ranks by total time and by unreliability, per branch, and says what it left out", async () => {
  const project = await Tested.create(instance);
  expect((await visitor.open(`${project.path}/tests`)).text).toContain("reviewos tests report");
  for (let number = 1; number <= 10; number++) {
    const rare = number <= 5 ? { rare: { duration_ms: 70, result: number === 1 ? "failed" : "passed" } } : {};
    const often = { duration_ms: 40, retries: number === 9 ? 1 : 0 };
    const fresh = number > 6 ? { fresh: { duration_ms: 9000 } } : {};
    await project.record({ often, ...rare, ...fresh }, { sha: commit(number), branch: number <= 5 ? "main" : "topic" });
  }
  const { text } = await visitor.open(`${project.path}/tests`);
  expect(texts('[aria-label="Most time"] a')).toEqual(["often", "rare"]);
  expect(texts('[aria-label="Least reliable"] :is(a, td:last-child)')).toEqual(["rare", "20%", "often", "10%"]);
  expect(text).toContain("1 test ran fewer than 5 times");
  expect(texts(".chart g:last-child title")[0]).toEndWith("failed 5.3%");
  await visitor.press("Show", { branch: "main" });
  expect(texts('[aria-label="Most time"] a')).toEqual(["rare", "often"]);
});

test("without script: read a test's history, mute it, own it and watch it. Its words stay text", async () => {
  const project = await Tested.create(instance);
  const markup = "<marquee>x</marquee>";
  const fields = { scope: markup, file: markup, message: markup, stack: `${markup}!`, tags: { [markup]: markup } };
  const { id } = await project.record({ [markup]: { ...fields, result: "failed" } }, { suite: markup, branch: markup });
  const page = `/tests/${(await project.test("marquee")).id}`;
  await visitor.open(project.path + page);
  expect((await visitor.press("Mute", { reason: markup })).text).toContain("Muted by acme");
  await visitor.open(`${project.path}/tests/settings`);
  await visitor.press("Add the rule", { pattern: "*", owned_by: "<marquee>team" });
  expect((await visitor.press("Add the monitor", { threshold: "5" })).text).toContain("has not been measured");

  for (const path of [page, "/tests", "/tests/all", `/tests/run/${id}`]) {
    const { text, html } = await visitor.open(project.path + path);
    expect([text.includes("owned by <marquee>team"), html.includes("<marquee")]).toEqual([true, false]);
  }
  await visitor.open(project.path + page);
  expect((await visitor.press("Enable")).text).not.toContain("Muted by");
});

test("a pull request shows its failures, on the diff too, and tells its own flakes from the base's", async () => {
  const project = await Tested.create(instance);
  const { head_sha: sha } = await project.propose("topic", { "cart.test.js": numbered(5) });
  expect((await visitor.open(`${project.path}/pull/1/checks`)).text).toContain("No test results have been reported");

  const broken = { result: "failed", message: "3 is not 4", stack: "at /ci/cart.test.js:3:9" };
  await project.record({ old: { retries: 1 }, own: "passed", broken: "passed" });
  await project.record({ old: "failed", own: "failed", broken }, { sha, branch: "topic" });
  await project.record({ old: "passed", own: "passed", broken }, { sha, branch: "topic" });
  const { text } = await visitor.open(`${project.path}/pull/1/checks`);
  expect(text).toMatch(
    /1 test failed.*broken.*3 is not 4.*This branch made 1 test flaky\.own.*1 test was already flaky on main.*old/s,
  );

  const { document } = await visitor.open(`${project.path}/pull/1/files`);
  expect(document.querySelector(".annotation").closest("tr").previousElementSibling.textContent).toContain("line 3");
  expect(texts(".annotation pre")).toEqual(["3 is not 4"]);
  await project.record({ broken: "passed" }, { sha, branch: "topic" });
  expect((await project.get("/api/repos/annotations", { sha })).annotations).toEqual([]);
});
