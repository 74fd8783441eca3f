// What a pull request introduces, and its check. Stub runners send what a scanner would.

import { expect, test } from "bun:test";
import { ABILITIES } from "../../src/protocol/abilities.ts";
import { Caller } from "../support/caller.ts";
import { numbered, Project, WORKFLOW, workflow } from "../support/project.ts";
import { runnerFor, sharedInstance } from "../support/scene.ts";
import { location, packed, sarif, scan, sendSarif, sendSarifFromJob } from "./reports.ts";

const shared = sharedInstance();

const BASE = numbered(30).replace("line 2\n", "bad old\n").replace("line 10\n", "bad gone\n");
const PROPOSED = BASE.replace("bad gone", "good").replace("line 20\n", "bad new\n");

async function scanned({ jobs, isPrivate, pulls = {} } = {}) {
  const on = { push: { branches: ["main"] }, pull_request: pulls, merge_group: {} };
  const files = { [WORKFLOW]: workflow(on, jobs), "a.txt": BASE };
  const project = await Project.create(shared.instance, undefined, { isPrivate });
  const runner = await runnerFor(project, {
    capacity: 4,
    isolation: "sandbox",
    abilities: [ABILITIES.tries, ABILITIES.untrusted],
  });
  await project.push(files);
  const report = async (job, options) => {
    await project.git("fetch", "--quiet", project.remote, job.contexts.github.ref);
    const receipt = await sendSarifFromJob(shared.instance, job, await scan(project, job.contexts.github.sha, options));
    await runner.report(job);
    await shared.instance.quiet();
    return receipt;
  };
  return { project, runner, report, scanNext: async () => report(await runner.claim(10)) };
}

async function standing(project, number = 1) {
  const { sha, counts, findings, warnings } = await project.get("/api/repos/pulls/findings", { number });
  const { checks } = await project.get("/api/repos/checks", { sha, pull: number });
  const check = checks.find(({ name }) => name === "code scanning")?.state;
  return { counts, check, warnings, shown: findings.map(({ message, line }) => `${message} @ ${line}`) };
}

test("new findings are at the branch's lines, apart from those fixed and inherited, and the check follows decisions", async () => {
  const { project, scanNext } = await scanned();
  await scanNext();
  await project.change("topic", { "a.txt": PROPOSED });
  await project.change("main", { "a.txt": `bad top\nb\nc\n${BASE}` });
  await scanNext();
  await project.post("/api/repos/pulls", { title: "Words", head: "topic" });
  expect(await standing(project)).toMatchObject({ counts: null, check: undefined });

  const counts = { new: 1, fixed: 1, existing: 2, dismissed: 0 };
  expect((await scanNext()).counts).toEqual(counts);
  expect(await standing(project)).toEqual({ counts, check: "failed", shown: ["bad new @ 20"], warnings: [] });
  expect((await project.get("/api/repos/findings")).counts.open).toBe(3);

  await project.post("/api/repos/findings/settings", { fail_on: "critical" });
  expect((await standing(project)).check).toBe("succeeded");
  await project.post("/api/repos/findings/settings", { fail_on: "error" });
  await project.post("/api/repos/findings/dismiss", { finding: 4, reason: "false positive" });
  expect(await standing(project)).toMatchObject({ counts: { new: 0, dismissed: 1 }, check: "succeeded", shown: [] });

  await project.merge({ number: 1 });
  await scanNext();
  expect((await project.get("/api/repos/findings")).counts).toEqual({ open: 2, dismissed: 1, fixed: 1 });
});

test("a re-run withdraws the report at once, a resend changes nothing, and a job's second report adds to its first", async () => {
  const { project, runner, scanNext } = await scanned();
  await scanNext();
  await project.propose("topic", { "a.txt": PROPOSED });
  await scanNext();
  await project.post("/api/repos/workflow-runs/rerun", { number: 2, scope: "all" });
  expect(await standing(project)).toMatchObject({ counts: null, check: undefined });

  const job = await runner.claim();
  const [one, other] = [5, 6].map((line) => sarif([{ path: "a.txt", line, level: "note" }]));
  for (const report of [one, one, other]) await sendSarifFromJob(shared.instance, job, report);
  expect(await standing(project)).toMatchObject({ check: "succeeded", shown: ["It is bad. @ 5", "It is bad. @ 6"] });
  expect((await project.get("/api/repos/findings", { run: 2 })).analyses.length).toBe(2);
});

test("until the base has reported only changed lines count, and the check waits for the base's other scanner", async () => {
  const { project, runner, report } = await scanned({ jobs: { one: {}, two: {} } });
  const ofBase = await runner.claimAll();
  await project.propose("topic", { "a.txt": PROPOSED.replace("bad new", "slightly bad") });
  const [one, two] = await runner.claimAll();
  await report(one, { tool: "one" });
  expect(await standing(project)).toMatchObject({
    counts: { new: 1, fixed: 0, existing: 1 },
    warnings: [expect.stringContaining("one has not reported on the base")],
  });

  for (const job of ofBase) await report(job, { tool: job.name });
  expect(await standing(project)).toMatchObject({ counts: { new: 1, fixed: 1, existing: 1 }, check: "running" });
  await report(two, { tool: "two" });
  expect(await standing(project)).toMatchObject({ counts: { new: 2 }, check: "succeeded", warnings: [] });
});

test("a job that has checked out the head counts lines there, and one on the base says nothing of the pull request", async () => {
  const { project, runner, scanNext } = await scanned();
  await scanNext();
  const head = await project.change("topic", { "a.txt": PROPOSED });
  const base = await project.change("main", { "a.txt": `top\n${BASE}` });
  await scanNext();
  await project.post("/api/repos/pulls", { title: "Words", head: "topic" });
  const job = await runner.claim();
  const send = async (sha) => sendSarifFromJob(shared.instance, job, await scan(project, sha), { sha });
  expect([(await send(base)).counts, (await standing(project)).counts]).toEqual([null, null]);
  await send(head);
  expect((await standing(project)).shown).toEqual(["bad new @ 20"]);
});

test("the merge queue's commit gets the check too, and leaves the list alone", async () => {
  const { project, scanNext } = await scanned();
  await scanNext();
  await project.protect({ required_checks: ["code scanning"], merge_queue: true });
  await project.propose("topic", { "a.txt": BASE.replace("bad gone", "good") });
  await scanNext();
  await project.post("/api/repos/merge-queue/add", { number: 1 });
  await shared.instance.quiet();
  await scanNext();
  expect((await project.pull({ number: 1 })).merged_at).toBeString();
  expect((await project.get("/api/repos/findings")).counts.open).toBe(2);
});

test("a fork reports with upload-sarif's call, stays on its pull request, and learns nothing of the list", async () => {
  const { instance } = shared;
  const jobs = { test: { permissions: { "security-events": "write" } } };
  const { project, runner, scanNext } = await scanned({ jobs, isPrivate: false });
  await scanNext();
  await project.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  const stranger = instance.user("stranger");
  const sha = await (await project.forkedBy(stranger)).change("main", { "a.txt": PROPOSED });
  await project.as(stranger).post("/api/repos/pulls", { title: "Mine", head: "stranger:main" });

  const asJob = new Caller(instance, { name: "job" }, (await runner.claim()).contexts.secrets.GITHUB_TOKEN);
  const api = `/api/v3/repos${project.path}/code-scanning`;
  const report = packed(sarif([{ path: "a.txt", line: 20 }]));
  const { id } = await asJob.send("PUT", `${api}/analysis`, { commit_oid: sha, ref: "refs/heads/main", sarif: report });
  expect((await asJob.get(`${api}/sarifs/${id}`)).processing_status).toBe("complete");
  expect((await project.get("/api/repos/findings")).counts).toEqual({ open: 2, dismissed: 0, fixed: 0 });
  for (const path of ["alerts", "alerts/1", "analyses"])
    await expect(asJob.get(`${api}/${path}`)).rejects.toThrow("403");

  const seenBy = (caller) => project.as(caller).get("/api/repos/pulls/findings", { number: 1 });
  for (const caller of [stranger, asJob])
    expect(await seenBy(caller)).toMatchObject({ counts: { new: 1, fixed: 2 }, fixed: [] });
  expect((await seenBy(instance.admin)).fixed.length).toBe(2);
});

test("a job with only security-events reads its own run and workflow, as upload-sarif does, and without it sends nothing", async () => {
  const { instance } = shared;
  const { project, runner } = await scanned({
    jobs: { scan: { permissions: { "security-events": "write" } }, other: {} },
  });
  const [job, other] = await runner.claimAll();
  const later = (await project.runs({ sha: await project.change("main", { "b.txt": "b" }) }))[0];
  const [asJob, asOther] = [job, other].map(({ contexts }) => new Caller(instance, {}, contexts.secrets.GITHUB_TOKEN));
  const api = `/api/v3/repos${project.path}`;
  const { run_id, sha, ref } = job.contexts.github;
  const { workflow_id } = await asJob.get(`${api}/actions/runs/${run_id}`);
  expect((await asJob.get(`${api}/actions/workflows/${workflow_id}`)).path).toBe(WORKFLOW);
  for (const path of [`runs/${later.id}`, "workflows"])
    await expect(asJob.get(`${api}/actions/${path}`)).rejects.toThrow("403");
  const upload = { commit_sha: sha, ref, sarif: packed(sarif([])) };
  await expect(asOther.post(`${api}/code-scanning/sarifs`, upload)).rejects.toThrow("403");
});

test("a report's text stays text on the diff, with its help and data flow, and a job's secrets are masked", async () => {
  const jobs = { test: { steps: [{ run: "true", env: { KEY: "${{ secrets.KEY }}" } }] } };
  const { project, runner, scanNext } = await scanned({ jobs });
  await scanNext();
  await project.post("/api/repos/secrets", { name: "KEY", value: "kept-secret" });
  await project.propose("topic", { "a.txt": PROPOSED });
  const codeFlows = [{ threadFlows: [{ locations: [{ location: location("a.txt", 3, "<i>kept-secret</i>") }] }] }];
  const found = { path: "a.txt", line: 20, rule: "<b>", message: "<script>kept-secret</script>", codeFlows };
  await sendSarifFromJob(
    shared.instance,
    await runner.claim(),
    sarif([found], { help: "**Mend** it<script>1</script>" }),
  );

  const { document, html } = await (await shared.instance.admin.browse()).open(`${project.path}/pull/1/files`);
  const card = document.querySelector(".finding");
  expect(card.closest("tr").previousElementSibling.textContent).toContain("bad new");
  const texts = [".title", "pre", "li", "strong"].map((part) => card.querySelector(part).textContent);
  expect(texts).toEqual(["<b>", "<script>***</script>", "a.txt:3 <i>***</i>", "Mend"]);
  expect([card.querySelector("script, b, i"), html.includes("kept-secret")]).toEqual([null, false]);
});

test("a reused job brings its findings and fixes to another pull request, and to the branch's list", async () => {
  const { project, runner, report, scanNext } = await scanned({ jobs: { test: { reviewos: { reuse: true } } } });
  await scanNext();
  await project.propose("topic", { "a.txt": PROPOSED });
  const original = await runner.claim(10);
  await runner.send("fixes/report", original.credential, {
    changes: [{ path: "a.txt", line: 1, removed: "line 1\n", added: "" }],
  });
  await report(original);
  await project.propose("again", { "a.txt": PROPOSED });
  await project.reaches(3);
  await shared.instance.quiet();
  expect(await standing(project, 2)).toEqual({ ...(await standing(project, 1)), check: "failed" });
  expect((await project.get("/api/repos/pulls/fixes", { number: 2 })).fixes.length).toBe(1);

  await project.merge({ number: 1 });
  await project.reaches(4);
  await shared.instance.quiet();
  expect((await project.get("/api/repos/findings")).counts).toEqual({ open: 2, dismissed: 0, fixed: 1 });
});

test("a tried run reports with a token that only reads, and that stays on the run, as a tag's report does", async () => {
  const { project, runner, scanNext } = await scanned({
    jobs: { test: { permissions: { "security-events": "write" } } },
  });
  await scanNext();
  await project.post("/api/repos/try", { files: [{ path: "b.txt", content: "b" }] });
  const { secrets, github } = (await runner.claim(10)).contexts;
  const upload = { commit_sha: github.sha, ref: "refs/heads/main", sarif: packed(sarif([{ path: "a.txt", line: 1 }])) };
  await new Caller(shared.instance, {}, secrets.GITHUB_TOKEN).post(
    `/api/v3/repos${project.path}/code-scanning/sarifs`,
    upload,
  );
  await project.git("push", "--quiet", project.remote, "main:refs/tags/v1");
  await sendSarif(project, { sha: await project.tip(), ref: "refs/tags/v1" }, sarif([]));
  const openIn = async (where) => (await project.get("/api/repos/findings", where)).counts.open;
  expect([await openIn({}), await openIn({ run: 2 })]).toEqual([2, 1]);
});

test("another CI's first category does not pass the check, and another branch's analyses are not the base's", async () => {
  const project = await Project.create(shared.instance, { "a.txt": BASE });
  const main = await project.tip();
  await project.git("push", "--quiet", project.remote, "main:release");
  const clean = sarif([]);
  for (const category of ["a", "b"]) await sendSarif(project, { sha: main, branch: "main", category }, clean);
  await sendSarif(project, { sha: main, branch: "release", category: "release only" }, clean);
  const { head_sha: sha } = await project.propose("topic", { "a.txt": PROPOSED });

  await sendSarif(project, { sha, pull: 1, category: "a" }, clean);
  await shared.instance.quiet();
  expect((await standing(project)).check).toBe("running");
  await sendSarif(project, { sha, pull: 1, category: "b" }, clean);
  await shared.instance.quiet();
  expect(await standing(project)).toMatchObject({ check: "succeeded", warnings: [] });

  await expect(sendSarif(project, { sha, branch: "main" }, clean)).rejects.toThrow('is not on "main"');
  await expect(sendSarif(project, { sha, branch: "nope" }, clean)).rejects.toThrow('no branch or tag "nope"');
  await expect(sendSarif(project, { sha: main, pull: 1 }, clean)).rejects.toThrow("neither a head of pull request #1");
});

test("a scanner's job that crashes fails the check, and one that a filter turns away skips it", async () => {
  const { project, runner, report } = await scanned({ jobs: { one: {}, two: {} }, pulls: { paths: ["a.txt"] } });
  for (const job of await runner.claimAll()) await report(job);
  await project.protect({ required_checks: ["code scanning"] });

  await project.propose("topic", { "a.txt": `${BASE}more\n` });
  const [one, two] = await runner.claimAll();
  await report(one);
  await runner.report(two, "failed");
  await shared.instance.quiet();
  await expect(project.merge({ number: 1 })).rejects.toThrow('"code scanning" failed');

  await project.git("checkout", "--quiet", "main");
  await project.propose("words", { "README.md": "Words\n" });
  await shared.instance.quiet();
  expect(await standing(project, 2)).toMatchObject({ counts: null, check: "skipped" });
  await project.merge({ number: 2 });
});
