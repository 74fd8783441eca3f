// `reviewos suggest`, scanners' fixes, and committing them.
import { expect, test } from "bun:test";
import { Caller } from "../support/caller.ts";
import { numbered, Project, WORKFLOW, workflow } from "../support/project.ts";
import { runnerFor, sharedInstance } from "../support/scene.ts";
import { capture, writeFiles } from "../support/shell.ts";
import { recorded, reviewos, SCANNED, sendSarif } from "./reports.ts";

const shared = sharedInstance();

const fixesOf = (project) => project.get("/api/repos/pulls/fixes", { number: 1 });
const apply = (project, fixes) =>
  project.post("/api/repos/pulls/suggestions/apply", { number: 1, fixes: fixes.map(({ id }) => id) });

async function textAt(project, path, ref = "refs/pull/1/head") {
  await project.git("fetch", "--quiet", project.remote, ref);
  return (await capture(["git", "show", `FETCH_HEAD:${path}`], { cwd: project.tree })).stdout;
}

test("whatever a formatter does to text, committing its suggestions gives the same bytes", async () => {
  const changes = {
    "several.txt": [numbered(20), `top\n${numbered(20).replace("line 8\n", "").replace("line 15", "fifteen")}end\n`],
    "final break.txt": ["a\nb", "a\nb\n"],
    "endings.txt": ["a\r\nb\r\n", "a\nb\n"],
    "märk.txt": ["\ufeffa\n```\n", "a\n```\n"],
    "was-empty.txt": ["", "a\n"],
    "emptied.txt": ["a\n\n", ""],
  };
  const version = (index) => Object.fromEntries(Object.entries(changes).map(([path, texts]) => [path, texts[index]]));
  const project = await Project.create(shared.instance);
  await project.propose("topic", { ...version(0), "image.bin": "\0a", "gone.txt": "a\n" });
  const suggest = (...words) => reviewos(project, ["suggest", "--pull", "1", ...words]);
  expect(await suggest()).toMatchObject({ status: 0, stdout: "Nothing to fix.\n" });

  await writeFiles(project.tree, { ...version(1), "image.bin": "\0b", "gone.txt": null });
  const { status, stdout } = await suggest();
  expect(stdout).toContain("several.txt:1, 8, 15, 20\n");
  expect([status, stdout.split("\n").at(-2)]).toEqual([1, "8 files to fix. 9 suggestions are on pull request #1."]);
  const { fixes, omitted } = await fixesOf(project);
  expect([fixes.length, omitted]).toEqual([9, 2]);

  // One by itself, and then the others, which have followed the new commit.
  await apply(project, [fixes.find(({ edits }) => edits[0].path === "several.txt")]);
  expect((await reviewos(project, ["pr", "checks", "1"])).stdout).toMatch(/8 suggested fixes.*several.txt:9 /s);
  await expect(apply(project, fixes)).rejects.toThrow("409");
  expect((await reviewos(project, ["pr", "apply", "1", "--all-fixes"])).status).toBe(0);
  await project.git("fetch", "--quiet", project.remote, "topic");
  expect(await project.git("diff", "--name-only", "FETCH_HEAD")).toBe("gone.txt\nimage.bin");
  expect((await fixesOf(project)).fixes).toEqual([]);
});

test("ruff's own fixes are offered for new findings, and not for a dismissed one", async () => {
  const project = await Project.create(shared.instance);
  const { head_sha: sha } = await project.propose("topic", { "shop/cart.py": SCANNED["shop/cart.py"] });
  await sendSarif(project, { sha, pull: 1 }, recorded("ruff.sarif"));
  await project.post("/api/repos/findings/dismiss", { finding: 1, reason: "won't fix" });
  expect((await fixesOf(project)).fixes).toMatchObject([
    { source: "ruff", description: expect.stringContaining("`unused`") },
  ]);
  await project.post("/api/repos/findings/reopen", { finding: 1 });

  const visitor = await shared.instance.admin.browse();
  await visitor.open(`${project.path}/pull/1/files`);
  await visitor.press("Commit all 2 fixes");
  expect(await textAt(project, "shop/cart.py")).toBe(recorded("ruff-fixed.py"));
  expect(await project.log("topic", "%an: %s", "-1")).toEqual([
    `${shared.instance.admin.name}: Apply suggestions from ruff`,
  ]);
});

test("a fork's job suggests with no token, at the branch's lines, and only the fork's owner commits", async () => {
  const { instance } = shared;
  const project = await Project.create(
    instance,
    { [WORKFLOW]: workflow("pull_request"), "a.txt": numbered(20) },
    { isPrivate: false },
  );
  await project.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  const runner = await runnerFor(project, { isolation: "sandbox" });
  const stranger = instance.user("stranger");
  await (await project.forkedBy(stranger)).change("topic", { "a.txt": numbered(20).replace("line 15", "ugly") });
  await project.change("main", { "a.txt": `base\n${numbered(20)}` });
  await project.as(stranger).post("/api/repos/pulls", { title: "Mine", head: "stranger:topic" });

  const edit = (line, removed, path = "a.txt") => ({ path, line, removed, added: "tidy\n" });
  const suggest = async (job, ...changes) => runner.send("fixes/report", job.credential, { changes });
  const first = await runner.claim();
  await expect(suggest(first, edit(15, "ugly\n"))).rejects.toThrow("a.txt:15 was not made to commit");
  await expect(suggest(first, edit(1, "", "b.txt"))).rejects.toThrow('"b.txt" matches no file');
  await suggest(first, edit(3, "line 2\n"));
  await runner.report(first, "failed");
  const { fixes: replaced } = await fixesOf(project);
  await project.post("/api/repos/workflow-runs/rerun", { number: 1, scope: "all" });
  expect(await fixesOf(project)).toMatchObject({ fixes: [], sources: [] });

  await suggest(await runner.claim(), edit(1, "base\n"), edit(16, "ugly\n"));
  const { fixes, omitted } = await fixesOf(project);
  expect([fixes.map(({ edits }) => edits[0].line), omitted]).toEqual([[15], 1]);
  await expect(apply(project.as(stranger), replaced)).rejects.toThrow("409");
  await expect(apply(project.as(instance.user("passer-by")), fixes)).rejects.toThrow("403");
  await apply(project.as(stranger), fixes);
  expect(await textAt(project, "a.txt")).toBe(numbered(20).replace("line 15", "tidy"));
});

test("a job's token cannot commit a fix, a change that holds a secret is left out, and of two that overlap one is", async () => {
  const job = { permissions: "write-all", steps: [{ run: "true", env: { KEY: "${{ secrets.KEY }}" } }] };
  const project = await Project.create(shared.instance, { [WORKFLOW]: workflow("pull_request", { job }) });
  await project.post("/api/repos/secrets", { name: "KEY", value: "kept-secret" });
  const runner = await runnerFor(project);
  await project.propose("topic", { "a.txt": "a\n" });
  const { credential, contexts } = await runner.claim();
  for (const name of ["kept-secret", "b", "c"]) {
    await runner.send("fixes/report", credential, {
      name,
      changes: [{ path: "a.txt", line: 1, removed: "a\n", added: `${name}\n` }],
    });
  }
  const { fixes, sources } = await fixesOf(project);
  expect([sources, fixes.map(({ compatible }) => compatible)]).toEqual([
    ["***", "b", "c"],
    [true, false],
  ]);
  await expect(apply(project, fixes)).rejects.toThrow("Two of the suggestions change line 1");
  const asJob = project.as(new Caller(shared.instance, { name: "job" }, contexts.secrets.GITHUB_TOKEN));
  await expect(apply(asJob, fixes.slice(0, 1))).rejects.toThrow("Only a person");
});
