import { expect, test } from "bun:test";
import { MINUTE } from "../../src/common/time.ts";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";

let project, asWriter;
let made = 0;

const shared = sharedInstance({}, async (instance) => {
  project = await Project.create(instance, undefined, { isPrivate: false });
  asWriter = await project.withMember(instance.user("writer"));
  await project.protect({ required_checks: ["test"] });
});

async function waiting({ by = project, ...fields } = {}) {
  const pull = await project.propose(`topic-${++made}`, { [`${made}.txt`]: "text\n" });
  await by.post("/api/repos/pulls/auto-merge", { number: pull.number, ...fields });
  return pull;
}

async function notesOf({ number }) {
  const { notes } = await project.get("/api/repos/issues/comments", { number });
  return notes.map(({ author, body }) => `${author} ${body}`).join("\n");
}

async function afterPassing(pull) {
  await project.report((await project.pull(pull)).head_sha, "test");
  return project.pull(pull);
}

test("it merges as whoever asked once the check passes, across a failure, a writer's push and a restart", async () => {
  const pull = await waiting({ by: asWriter, method: "squash", message: "Chosen title\n\nAnd a body." });
  expect((await project.caller.get(`/api/v3/repos${project.path}/pulls/${pull.number}`)).auto_merge).toMatchObject({
    enabled_by: { login: "writer" },
    merge_method: "squash",
    commit_title: "Chosen title",
  });
  await project.report(pull.head_sha, "test", "failed");
  await project.change(pull.head, { "fix.txt": "fixed\n" });
  await shared.instance.restart();
  expect(await project.pull(pull)).toMatchObject({ state: "open", auto_merge: { enabled_by: "writer" } });

  expect(await afterPassing(pull)).toMatchObject({ merged_by: "writer", auto_merge: null });
  expect(await project.log("main", "%s by %cn", "-1")).toEqual(["Chosen title by writer"]);
  const { entries } = await project.get("/api/repos/audit", { verb: "pull.merged" });
  expect(entries).toMatchObject([{ actor: "writer", detail: { number: pull.number, automatically: true } }]);
});

test("a request for changes holds it with no rule about reviews, and an approval lets it go", async () => {
  const pull = await waiting();
  await asWriter.review(pull, "changes_requested");
  expect((await afterPassing(pull)).state).toBe("open");
  await asWriter.review(pull, "approved");
  expect((await project.pull(pull)).merged_by).toBe("acme");
});

test("the page turns it on and off", async () => {
  const pull = await project.propose("paged", { "paged.txt": "text\n" });
  const browser = await project.caller.browse();
  await browser.open(`${project.path}/pull/${pull.number}`);
  expect((await browser.press("Merge when ready", { method: "rebase" })).text).toContain("It merges (rebase) as acme");
  expect((await browser.press("Turn off auto-merge")).text).toContain("turned off auto-merge");
  expect((await afterPassing(pull)).state).toBe("open");
  const { pull: merged } = await project.post("/api/repos/pulls/auto-merge", { number: pull.number });
  expect(merged.merged_by).toBe("acme");
});

const update = ({ number }, fields) => project.post("/api/repos/pulls/update", { number, ...fields });

test.each([
  ["The pull request was closed.", [{ state: "closed" }, { state: "open" }]],
  ["The pull request was made a draft.", [{ draft: true }, { draft: false }]],
  ["The base was changed.", [{ base: "paged" }, { base: "main" }]],
])("it stays off once that is undone: %s", async (reason, changes) => {
  const pull = await waiting();
  for (const change of changes) await update(pull, change);
  expect(await afterPassing(pull)).toMatchObject({ state: "open", auto_merge: null });
  expect(await notesOf(pull)).toContain(`Auto-merge was turned off. ${reason}`);
});

test("a tighter rule leaves it on, and a looser or deleted one turns it off and merges nothing", async () => {
  const first = await waiting({ by: asWriter });
  await project.protect({ required_checks: ["test", "lint"] });
  expect((await afterPassing(first)).auto_merge).not.toBeNull();
  await project.protect({ required_checks: ["test"] });
  const second = await waiting();
  await project.post("/api/repos/branch-protection/delete", { branch: "main" });
  await shared.instance.passTime(MINUTE);

  for (const pull of [first, second]) {
    expect(await project.pull(pull)).toMatchObject({ state: "open", auto_merge: null });
    expect(await notesOf(pull)).toContain("acme loosened the protection of main.");
  }
  const { notifications } = await asWriter.caller.get("/api/notifications");
  expect(notifications.map(({ title }) => title).join()).toContain(`Auto-merge was turned off for #${first.number}`);
  await project.protect({ required_checks: ["test"] });
});

test("a push by a fork's author turns it off, and they cannot turn it on", async () => {
  const author = shared.instance.user("outsider");
  const fork = await project.forkedBy(author);
  await fork.change("idea", { "idea.txt": "good\n" });
  const { pull } = await project.as(author).post("/api/repos/pulls", { title: "Idea", head: "outsider:idea" });
  const enable = (by) => by.post("/api/repos/pulls/auto-merge", { number: pull.number });
  await expect(enable(project.as(author))).rejects.toThrow("403");
  await enable(project);
  await fork.change("idea", { "idea.txt": "bad\n" });
  await shared.instance.quiet();
  expect(await afterPassing(pull)).toMatchObject({ state: "open", auto_merge: null });
});

test("it does not merge for somebody who has since lost write access", async () => {
  const pull = await waiting({ by: await project.withMember(shared.instance.user("leaver")) });
  await project.post("/api/repos/collaborators/remove", { user: "leaver" });
  expect((await afterPassing(pull)).state).toBe("open");
  expect(await notesOf(pull)).toContain("leaver, who turned it on, can no longer merge.");
});

test("a conflict holds it until the base moves out of the way", async () => {
  const pull = await waiting();
  const rival = await project.propose("rival", { [`${made}.txt`]: "other\n" });
  await project.merge(await afterPassing(rival));
  expect((await afterPassing(pull)).conflicts).toHaveLength(1);
  await project.merge(await afterPassing(await project.propose("undo", { [`${made}.txt`]: null })));
  expect((await project.pull(pull)).merged_by).toBe("acme");
});

test("it joins a merge queue, and does not join again after an ejection", async () => {
  await project.protect({ required_checks: ["test"], merge_queue: true });
  const pull = await waiting({ method: "squash" });
  const { queue_entry: entry } = await afterPassing(pull);
  expect(entry).toMatchObject({ state: "testing", method: "squash" });
  await project.report(entry.sha, "test", "failed");
  expect(await afterPassing(pull)).toMatchObject({ auto_merge: null, queue_entry: { id: entry.id, state: "ejected" } });
});
