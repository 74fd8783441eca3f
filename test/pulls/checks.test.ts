import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { numbered, Project, WORKFLOW, workflow } from "../support/project.ts";

let instance, visitor;
beforeAll(async () => {
  instance = await Instance.start();
  instance.startRunner();
  visitor = await instance.admin.browse();
});
afterAll(() => instance.stop());

/** Each annotation on the page, as its message and the code that it is drawn under. */
async function drawn(project, query = "") {
  const { document } = await visitor.open(`${project.path}/pull/1/files${query}`);
  return [...document.querySelectorAll(".annotation")].map((annotation) => {
    let line = annotation.closest("tr");
    while (line && !line.querySelector(".text")) line = line.previousElementSibling;
    const code = line
      ? [...line.querySelectorAll(".text")].map((cell) => cell.lastChild.textContent).join("|")
      : "above";
    return `${annotation.querySelector("pre").textContent} @ ${code}`;
  });
}

test("commands and matchers land under their lines once, although the base has moved those lines", async () => {
  const matcher = { owner: "lint", pattern: [{ regexp: "^(.+):(\\d+): (.+)$", file: 1, line: 2, message: 3 }] };
  const run = `
    echo "::add-matcher::matcher.json"
    echo "::error file=list.txt,line=$(grep -n twenty list.txt | cut -d: -f1)::Spell it in digits"
    echo "list.txt:$(grep -n 'line 21' list.txt | cut -d: -f1): Matched"
    echo "::warning file=README.md,line=1::Not in the diff"
    echo "### Checked 30 lines" >> "$GITHUB_STEP_SUMMARY"`;
  const project = await Project.create(instance, {
    [WORKFLOW]: workflow("pull_request", { lint: { strategy: { matrix: { leg: [1, 2] } }, steps: [{ run }] } }),
    "matcher.json": JSON.stringify({ problemMatcher: [matcher] }),
    "list.txt": numbered(30),
  });
  await project.change("topic", { "list.txt": numbered(30).replace("line 20\n", "twenty\n") });
  await project.change("main", { "list.txt": `a\nb\nc\n${numbered(30)}` });
  await project.post("/api/repos/pulls", { title: "Words", head: "topic" });
  await project.reaches(1);
  const expected = ["Not in the diff @ above", "Spell it in digits @ twenty", "Matched @ line 21"];
  expect(await drawn(project)).toEqual(expected);

  await project.post("/api/repos/workflow-runs/rerun", { number: 1, scope: "all" });
  await project.reaches(1);
  expect(await drawn(project)).toEqual(expected);
  const { document } = await visitor.open(`${project.path}/pull/1/checks`);
  expect([...document.querySelectorAll(".check-card")].map((card) => card.getAttribute("aria-label"))).toEqual([
    "lint (1)",
    "lint (2)",
  ]);
  expect(document.querySelector(".check-card .markdown h3").textContent).toBe("Checked 30 lines");
});

test("an outside system's annotations go on either side of either layout, and stay text", async () => {
  const project = await Project.create(instance, { "list.txt": numbered(9) });
  const { head_sha: sha } = await project.propose("topic", { "list.txt": numbered(9).replace("line 5", "five") });
  const annotations = [
    { level: "notice", path: "./list.txt", line: 5, side: "LEFT", message: "<b>Removed</b>" },
    { level: "failure", path: "list.txt", line: 5, message: "Added" },
    { level: "warning", path: "list.txt", line: 6, message: "Kept" },
  ];
  await project.post("/api/repos/annotations", { sha, context: "scanner", annotations });
  expect(await drawn(project)).toEqual(["<b>Removed</b> @ line 5", "Added @ five", "Kept @ line 6"]);
  expect(await drawn(project, "?diff=split")).toEqual([
    "<b>Removed</b> @ line 5|five",
    "Added @ line 5|five",
    "Kept @ line 6|line 6",
  ]);
});

test("a context replaces its annotations or appends to them, and keeps the latest 200", async () => {
  const project = await Project.create(instance);
  const post = (context, length, append) => {
    const annotations = Array.from({ length }, () => ({ level: "error", message: crypto.randomUUID() }));
    return project.post("/api/repos/annotations", { sha: "main", context, annotations, append });
  };
  const total = async () => (await project.get("/api/repos/annotations", { sha: "main" })).annotations.length;
  await post("other", 1);
  await post("lint", 5);
  await post("lint", 3);
  expect(await total()).toBe(4);
  expect(await post("lint", 197, true)).toEqual({ dropped: 0 });
  expect(await post("lint", 2, true)).toEqual({ dropped: 2 });
  expect(await total()).toBe(201);
});

test("a commit is green only once something has reported and all of it passed", async () => {
  const project = await Project.create(instance);
  const { head_sha: sha } = await project.propose("topic", { "a.txt": "a\n" });
  const state = async () => (await project.get("/api/repos/checks", { sha })).state;
  expect(await state()).toBeNull();
  expect((await visitor.open(`${project.path}/pull/1`)).document.querySelector("main .succeeded")).toBeNull();
  await project.report(sha, "build");
  await project.post("/api/repos/checks", { sha, name: "deploy", kind: "status", state: "running" });
  expect(await state()).toBe("running");
  await project.post("/api/repos/checks", { sha, name: "deploy", kind: "status", state: "succeeded" });
  expect(await state()).toBe("succeeded");
  await expect(
    project.post("/api/repos/checks", { sha, name: "x", state: "failed", url: "javascript:1" }),
  ).rejects.toThrow("422");
});

test("a required check that a path filter turned away is skipped, so the pull request merges", async () => {
  const on = { pull_request: { paths: ["src/**"] } };
  const project = await Project.create(instance, { [WORKFLOW]: workflow(on, { test: { "runs-on": "absent" } }) });
  await project.protect({ required_checks: ["test"] });
  const docs = await project.propose("docs", { "docs/a.md": "a\n" });
  const code = await project.propose("code", { "src/a.c": "a\n" });
  expect((await project.get("/api/repos/checks", { sha: docs.head_sha })).checks).toMatchObject([{ state: "skipped" }]);
  await expect(project.merge(code)).rejects.toThrow("has not finished");
  expect((await project.merge(docs)).state).toBe("closed");
});

test("a diff of 1,000 files comes a page at a time, with a way to an annotation on a later page", async () => {
  const project = await Project.create(instance);
  const files = Array.from({ length: 1000 }, (_, index) => [`src/${String(index).padStart(3, "0")}.txt`, numbered(20)]);
  const { head_sha: sha } = await project.propose("topic", Object.fromEntries(files));
  const annotations = [{ level: "error", path: "src/999.txt", line: 7, message: "Last" }];
  await project.post("/api/repos/annotations", { sha, context: "lint", annotations });

  expect(await drawn(project)).toEqual([]);
  expect(visitor.page.html.length).toBeLessThan(1_500_000);
  const { search } = new URL(
    visitor.page.document.querySelector(".annotation-links a").getAttribute("href"),
    instance.url,
  );
  expect(await drawn(project, search)).toEqual(["Last @ line 7"]);
});
