// What the second format makes of the checks, approvals and artifacts of the first.
import { expect, test } from "bun:test";
import { MIGRATIONS } from "../../migrations/index.ts";
import { artifactsOfAttempt, artifactsSeenBy } from "../../src/results/artifacts/artifacts.ts";
import { listMetadata } from "../../src/results/metadata.ts";
import { Db } from "../../src/store/database.ts";

/** A database of the first format, as `fill` leaves it, brought up to date. Required columns default to 1 or "1". */
function upgraded(fill) {
  const db = new Db(":memory:");
  db.script(MIGRATIONS[0]);
  const add = (table, row) => {
    const sql = `SELECT name FROM pragma_table_info('${table}') WHERE "notnull" AND dflt_value IS NULL`;
    return db.insert(table, { ...Object.fromEntries(db.column(sql).map((name) => [name, 1])), ...row });
  };
  add("accounts", { kind: "user" });
  add("repositories", {});
  add("workflows", {});
  add("blobs", { sha256: "1" });
  const run = (number, row, input = {}) => {
    add("runs", { id: number, number, awaitsApproval: 0, ...row });
    add("run_inputs", { runId: number, input: JSON.stringify(input) });
    return add("jobs", { runId: number });
  };
  const pull = (number, row) => {
    add("issues", { id: number, number, kind: "pull" });
    add("pulls", { issueId: number, ...row });
  };
  fill({ db, add, run, pull });
  db.transaction(() => db.script(MIGRATIONS.slice(1).join("\n")));
  return db;
}

test("each check goes to the pull request or the ref of its run, and an unapproved run's go", () => {
  using db = upgraded(({ add, run, pull }) => {
    const proposing = (number) => ({ baseRef: "main", payload: { pull_request: { number } } });
    const check = (name, row) => add("checks", { name, slot: name, sha: "a", ...row });
    pull(7, { headSha: "a", baseBranch: "main" });
    pull(8, { headSha: "a", baseBranch: "release" });
    check("pushed", { jobId: run(1, { event: "push", ref: "refs/heads/topic" }) });
    check("proposed", { jobId: run(2, { event: "pull_request" }, proposing(7)) });
    check("triggered", {
      jobId: run(3, { event: "workflow_dispatch" }, { baseRef: "main", triggeredBy: { rootId: 2 } }),
    });
    check("filtered", { origin: "ci.yml (pull_request)" });
    check("outside", { origin: "status" });
    check("unapproved", { jobId: run(4, { event: "pull_request", awaitsApproval: 1 }, proposing(8)) });
  });
  expect(db.column("SELECT concat_ws(' ', name, pullNumber, ref) FROM checks ORDER BY id")).toEqual([
    "pushed 0 refs/heads/topic",
    "proposed 7 refs/heads/main",
    "triggered 7 refs/heads/main",
    "filtered 7 refs/heads/main",
    "outside 0 ",
  ]);
  expect(db.column("SELECT seq FROM sqlite_sequence WHERE name = 'checks'")).toEqual([6]);
});

test("an approval from before a change of base ends, and a detached fork's pull request stops following it", () => {
  using db = upgraded(({ add, pull }) => {
    pull(1, { headRepositoryId: 1 });
    pull(2, { headRepositoryId: add("repositories", { name: "attached", forkOfId: 1 }) });
    pull(3, { headRepositoryId: add("repositories", { name: "detached" }) });
    add("reviews", { verdict: "approved", createdAt: 10 });
    add("issue_notes", { text: 'changed the base from "a" to "b"', createdAt: 20 });
    add("reviews", { verdict: "approved", createdAt: 30 });
  });
  expect(db.column("SELECT isDismissed FROM reviews ORDER BY id")).toEqual([1, 0]);
  expect(db.column("SELECT headRepositoryId FROM pulls ORDER BY issueId")).toEqual([1, 2, null]);
});

test("artifacts go to the attempt that uploaded them, with their files, and metadata is kept", () => {
  using db = upgraded(({ db, add, run }) => {
    const first = run(1, { attempt: 2 });
    db.update("jobs", { id: first }, { replacedIn: 2 });
    add("past_attempts", { attempt: 1 });
    add("artifacts", { name: "old", jobId: first });
    add("artifacts", { name: "new", jobId: add("jobs", { runAttempt: 2 }) });
    add("loose_files", { artifact: "old" });
    add("run_metadata", { key: "version", value: "1.0" });
  });
  const names = (list, attempt) => list(db, { runId: 1, attempt }).map(({ name }) => name);
  expect([names(artifactsOfAttempt, 1), names(artifactsSeenBy, 2)]).toEqual([["old"], ["new"]]);
  expect(db.column("SELECT attempt FROM loose_files")).toEqual([1]);
  expect(listMetadata(db, { runId: 1, attempt: 2 })).toEqual({ version: "1.0" });
});

test("a gate that was decided before the upgrade no longer asks for approval", () => {
  using db = upgraded(({ db, add, run }) => {
    for (const [index, state] of ["paused", "succeeded"].entries()) {
      const id = run(index + 1);
      db.update("jobs", { id }, { state });
      add("notifications", { kind: "gates", key: `gate ${id}`, title: "ship is waiting for approval on main" });
    }
  });
  expect(db.column("SELECT title FROM notifications ORDER BY id")).toEqual([
    "ship is waiting for approval on main",
    "ship is no longer waiting on main",
  ]);
});

test("an organisation's audit log begins with what was recorded before the upgrade", () => {
  using db = upgraded(({ add }) => {
    add("accounts", { id: 2, kind: "organisation", name: "guild" });
    add("repositories", { id: 2, ownerId: 2, name: "closed", forkOfId: 1 });
    add("audit_log", { verb: "team.created", detail: '{"organisation":"Guild"}' });
    add("audit_log", { verb: "repository.archived", repository: "guild/gone", repositoryId: 9, detail: "{}" });
    add("audit_log", { verb: "issue.opened", repository: "guild/closed", repositoryId: 2, detail: "{}" });
    add("audit_log", { verb: "user.signed_in", detail: "{}" });
  });
  const verbs = db.column("SELECT verb FROM audit_log WHERE ownerId = 2 ORDER BY id");
  expect(verbs).toEqual(["team.created", "repository.updated"]);
});
