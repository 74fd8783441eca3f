// A repository's list: identity across commits, history, dismissal and retention.
import { expect, test } from "bun:test";
import { DAY } from "../../src/common/time.ts";
import { sweepFindings } from "../../src/results/findings/retention.ts";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";
import { writeFiles } from "../support/shell.ts";
import { packed, recorded, reviewos, SCANNED, sarif, scan, sendSarif } from "./reports.ts";

const shared = sharedInstance();

async function pushAndScan(project, files, branch = "main") {
  const sha = await project.change(branch, files);
  await sendSarif(project, { sha, branch }, await scan(project, sha));
  return sha;
}

async function listed(project, filter) {
  const { findings } = await project.get("/api/repos/findings", { sort: "created", direction: "asc", ...filter });
  return findings.map(({ number, path, line }) => `${number} ${path}:${line}`);
}

test("a finding keeps its number when it is moved, indented, copied or renamed, and has a history", async () => {
  const project = await Project.create(shared.instance);
  const first = await pushAndScan(project, { "a.txt": "one\nbad\ntwo\nbad apple\nthree\nfour\nfive\n" });
  await pushAndScan(project, { "a.txt": "bad\nnew\none\nbad\ntwo\n  bad apple\nthree\nfour\nfive\n" });
  expect(await listed(project)).toEqual(["1 a.txt:4", "2 a.txt:6", "3 a.txt:1"]);

  const fixed = await pushAndScan(project, { "a.txt": null, "b.txt": "bad\nnew\none\nbad\ntwo\nthree\nfour\nfive\n" });
  expect([await listed(project), await listed(project, { state: "fixed" })]).toEqual([
    ["1 b.txt:4", "3 b.txt:1"],
    ["2 a.txt:6"],
  ]);

  const back = await pushAndScan(project, { "a.txt": "bad apple\n" });
  const { history } = await project.get("/api/repos/findings/show", { finding: 2 });
  expect(history.map(({ kind, sha }) => [kind, sha])).toEqual([
    ["appeared", first],
    ["fixed", fixed],
    ["reappeared", back],
  ]);
  expect((await project.get("/api/repos/findings")).counts).toEqual({ open: 3, dismissed: 0, fixed: 0 });

  // A run of an old commit that ends late, and another branch's, leave the list alone.
  await sendSarif(project, { sha: first, branch: "main" }, sarif([]));
  await pushAndScan(project, { "a.txt": null }, "topic");
  expect([(await listed(project)).length, await listed(project, { ref: "topic" })]).toEqual([
    3,
    ["1 b.txt:4", "3 b.txt:1"],
  ]);
});

test("a tool's fingerprint decides, but upload-sarif's hash of the following lines does not make a finding new", async () => {
  const project = await Project.create(shared.instance, { "a.txt": "one\ntwo\nthree\n" });
  const subject = { sha: await project.tip(), branch: "main" };
  const report = (...found) =>
    sarif(found.map(([line, partialFingerprints]) => ({ path: "a.txt", line, partialFingerprints })));
  await sendSarif(project, subject, report([1, { own: "x" }], [3, { primaryLocationLineHash: "1:1" }]));
  await sendSarif(
    project,
    subject,
    report([1, { own: "y" }], [2, { own: "x" }], [3, { primaryLocationLineHash: "2:1" }]),
  );
  expect(await listed(project)).toEqual(["1 a.txt:2", "2 a.txt:3", "3 a.txt:1"]);
});

test("the command takes real tools' reports together, and the list filters them, for writers alone", async () => {
  const { instance } = shared;
  const project = await Project.create(instance, SCANNED, { isPrivate: false });
  const visitor = await instance.admin.browse();
  expect((await visitor.open(`${project.path}/findings`)).text).toContain("No scanner has reported on main");
  await expect(instance.admin.get(`/api/v3/repos${project.path}/code-scanning/alerts`)).rejects.toThrow(
    "no analysis found",
  );

  const names = ["eslint.sarif", "ruff.sarif", "zizmor.sarif"];
  await writeFiles(project.tree, {
    ...Object.fromEntries(names.map((name) => [`out/${name}`, recorded(name)])),
    "cut.sarif": '{"runs":[',
  });
  const refused = await reviewos(project, ["findings", "report", "out", "cut.sarif"]);
  expect([refused.status, refused.stderr, await listed(project)]).toEqual([
    2,
    expect.stringContaining("cut.sarif is cut off"),
    [],
  ]);
  const { stdout, status } = await reviewos(project, ["findings", "report", "out", "--fail-on", "error"]);
  expect(stdout).toMatch(/^ESLint: 4 findings in \w{7}, and 1 suppressed.\nruff: 4 findings.*\nzizmor: 4 findings/);
  expect(status).toBe(1);

  const sizes = [
    {},
    { tool: "eslint" },
    { severity: "error" },
    { rule: "F401" },
    { path: "shop/" },
    { q: "NEVER REASSIGNED" },
  ];
  expect(await Promise.all(sizes.map(async (filter) => (await listed(project, filter)).length))).toEqual([
    12, 4, 8, 1, 4, 2,
  ]);
  expect((await reviewos(project, ["findings", "list", "--rule", "S602"])).stdout).toMatch(
    /^8 +error +shop\/cart.py:12 +ruff S602/,
  );
  const { document } = await visitor.open(`${project.path}/findings/8`);
  expect(document.querySelector(".finding-excerpt mark").textContent).toContain("shell=True");

  const reader = await project.withMember(instance.user("reader"), "read");
  await expect(reader.get("/api/repos/findings")).rejects.toThrow("403");
});

test("a dismissal needs a reason, is audited, and outlasts the finding and its analyses", async () => {
  const { instance } = shared;
  const project = await Project.create(instance);
  await pushAndScan(project, { "a.txt": "bad egg\nbad apple\nbad luck\n" });
  await expect(project.post("/api/repos/findings/dismiss", { finding: 1 })).rejects.toThrow("reason");
  const visitor = await instance.admin.browse();
  await visitor.open(`${project.path}/findings/1`);
  expect((await visitor.press("Dismiss", { reason: "won't fix", comment: "<b>Ours</b>" })).text).toContain(
    "as “won't fix”: <b>Ours</b>",
  );
  const audited = instance.app.db.column("SELECT detail FROM audit_log WHERE verb = 'finding.dismissed'");
  expect(audited.map(JSON.parse)).toMatchObject([{ finding: 1, reason: "won't fix" }]);

  await pushAndScan(project, { "a.txt": "bad luck\n" });
  instance.skipTime(91 * DAY);
  await sweepFindings(instance.app);
  expect((await project.get("/api/repos/findings/analyses")).analyses.length).toBe(1);
  await expect(project.get("/api/repos/findings/show", { finding: 2 })).rejects.toThrow("has no finding 2");

  await pushAndScan(project, { "a.txt": "top\nbad egg\nbad luck\n" });
  expect([await listed(project), await listed(project, { state: "dismissed" })]).toEqual([
    ["3 a.txt:3"],
    ["1 a.txt:2"],
  ]);
  const later = await instance.admin.browse();
  await later.open(`${project.path}/findings/1`);
  await later.press("Reopen");
  expect(await listed(project)).toEqual(["1 a.txt:2", "3 a.txt:3"]);
});

test("GitHub's endpoints take an upload, and deleting its analysis brings back the one before", async () => {
  const { admin } = shared.instance;
  const project = await Project.create(shared.instance, { "a.txt": "bad\n" });
  const api = `/api/v3/repos${project.path}/code-scanning`;
  const subject = { commit_sha: await project.tip(), ref: "refs/heads/main" };
  const upload = (report) => admin.post(`${api}/sarifs`, { ...subject, sarif: packed(report) });
  await expect(upload("{")).rejects.toThrow("400 The report is cut off");
  await upload(sarif([{ path: "a.txt", line: 1 }]));
  const { id } = await upload(sarif([{ path: "library/alpine", line: 1 }]));

  const [analysis] = await admin.get(`${api}/analyses`, { sarif_id: id });
  expect(analysis.warning).toContain('"library/alpine", matches a file');
  const states = async () => (await admin.get(`${api}/alerts`)).map(({ number, state }) => `${number} ${state}`);
  expect(await states()).toEqual(["2 open", "1 fixed"]);
  const { confirm_delete_url } = await admin.send("DELETE", `${api}/analyses/${analysis.id}`);
  expect([confirm_delete_url, await states()]).toEqual([expect.stringContaining("confirm_delete"), ["1 open"]]);
});
