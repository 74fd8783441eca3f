// Who may bypass a rule, protected tags, resolved threads, and what the merge box says.
import { expect, test } from "bun:test";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";

let project, asBot, asCrew, asWriter;

const RULE = { required_approvals: 1, bypass: ["bot", "guild/crew"] };

sharedInstance({}, async (instance) => {
  const owner = instance.user("owner");
  const crew = instance.user("sailor");
  const organisation = "guild";
  await owner.post("/api/organisations", { organisation });
  await owner.post("/api/organisations/invitations", { organisation, user: "sailor" });
  await crew.post("/api/user/invitations/answer", { organisation, accept: true });
  await owner.post("/api/organisations/teams", { organisation, team: "crew" });
  await owner.post("/api/organisations/teams/members", { organisation, team: "crew", user: "sailor" });
  const { name, tree } = await owner.repository({ owner: organisation });
  project = new Project(owner, organisation, name, tree);
  await project.post("/api/repos/teams", { team: "crew", role: "write" });
  asCrew = project.as(crew);
  asBot = await project.withMember(instance.user("bot"));
  asWriter = await project.withMember(instance.user("writer"));
  await project.protect(RULE);
});

async function bypasses() {
  const { entries } = await project.get("/api/repos/audit", { verb: "protection.bypassed" });
  return entries.map(({ actor, detail }) => `${actor} ${detail.ref}`).reverse();
}

async function mergeBox({ number }, by = project) {
  const page = await (await by.caller.browse()).open(`${project.path}/pull/${number}`);
  return page.document.querySelector(".merge-box");
}

test("only those who are listed push past a rule, never by force, and each time is audited", async () => {
  await project.commit({ "version.txt": "1\n" });
  expect((await project.tryPush("HEAD:main")).stderr).toContain("changes need 1 approval");
  expect((await asBot.tryPush("HEAD:main")).stderr).toContain("You bypassed a rule");
  expect((await asBot.tryPush("+HEAD^:main")).stderr).toContain("cannot be force-pushed");
  expect((await asBot.tryPush(":main")).stderr).toContain("cannot be deleted");
  const file = { path: "notes.txt", content: "eA==", message: "Add notes", branch: "main" };
  await expect(asWriter.post("/api/repos/contents", file)).rejects.toThrow("409");
  await asCrew.post("/api/repos/contents", file);
  expect(await bypasses()).toEqual(["bot refs/heads/main", "sailor refs/heads/main"]);
});

test("a merge bypasses only when asked to, and another rule still binds", async () => {
  const pull = await project.propose("urgent", { "urgent.txt": "text\n" });
  await expect(asBot.merge(pull)).rejects.toThrow("It needs 1 approval");
  await expect(asWriter.merge(pull, { bypass: true })).rejects.toThrow("It needs 1 approval");
  expect((await mergeBox(pull)).textContent).not.toContain("Bypass");
  await asBot.post("/api/repos/pulls/auto-merge", { number: pull.number });
  await project.protect({ branch: "ma*", required_checks: ["test"] });
  await expect(asBot.merge(pull, { bypass: true })).rejects.toThrow(
    /merged. The required check "test" has not reported.$/,
  );
  await project.report(pull.head_sha, "test");
  expect((await project.pull(pull)).state).toBe("open");

  const browser = await asCrew.caller.browse();
  await browser.open(`${project.path}/pull/${pull.number}`);
  const merged = await browser.press("Bypass and merge", {}, ".confirmation");
  expect(merged.text).toContain('bypassed the protection of "main". It needs 1 approval');
  expect(await bypasses()).toHaveLength(3);
  await project.post("/api/repos/branch-protection/delete", { branch: "ma*" });
});

test("the list takes only those who can write, is shown only to administrators, and a removed team is off it", async () => {
  for (const name of ["nobody", "guild/none", "github-actions[bot]"]) {
    await expect(project.protect({ bypass: [name] })).rejects.toThrow("422 bypass:");
  }
  const listOf = async (by) => (await by.get("/api/repos/branch-protection")).rules[0].bypass;
  expect([await listOf(project), await listOf(asBot)]).toEqual([RULE.bypass, undefined]);
  await project.withMember(asCrew.caller);
  await project.post("/api/repos/teams/remove", { team: "crew" });
  await expect(asCrew.change("main", { "late.txt": "text\n" })).rejects.toThrow("changes need 1 approval");
});

test("a protected tag is created, moved and deleted only by those listed, through every door", async () => {
  const browser = await project.caller.browse();
  await browser.open(`${project.path}/settings/tags`);
  expect((await browser.press("Protect", { tag: "v*", bypass: "bot" })).text).toContain("Only bot can create");
  const sha = await project.tip();
  expect((await project.tryPush("HEAD:refs/tags/v1")).stderr).toContain("cannot be created");
  await expect(project.post("/api/repos/releases", { tag: "v1" })).rejects.toThrow("cannot be created");
  await expect(
    project.caller.post(`/api/v3/repos${project.path}/git/refs`, { ref: "refs/tags/v1", sha }),
  ).rejects.toThrow("422");
  await asBot.post("/api/repos/releases", { tag: "v1" });
  expect((await project.tryPush("+HEAD:refs/tags/v1")).stderr).toContain("cannot be moved");

  await project.post("/api/repos/tag-protection", { tag: "v*", restrict_creation: false, bypass: "bot" });
  await asWriter.post("/api/repos/refs", { ref: "refs/tags/v2", sha });
  await expect(asWriter.post("/api/repos/refs/delete", { ref: "refs/tags/v2" })).rejects.toThrow("cannot be deleted");
  expect((await asBot.tryPush(":refs/tags/v2")).status).toBe(0);
  expect((await bypasses()).slice(-2)).toEqual(["bot refs/tags/v1", "bot refs/tags/v2"]);
});

test("an open thread holds a merge and a push, and resolving it lets auto-merge go", async () => {
  await project.protect({ require_resolved_threads: true });
  const pull = await project.propose("argued", { "argued.txt": "text\n" });
  const { number } = pull;
  const { comment } = await asWriter.post("/api/repos/pulls/threads", {
    number,
    path: "argued.txt",
    line: 1,
    body: "Why?",
  });
  await expect(project.merge(pull)).rejects.toThrow("1 thread has to be resolved.");
  expect((await project.tryPush("HEAD:main")).stderr).toContain("threads that are not resolved");
  await project.post("/api/repos/pulls/auto-merge", { number });
  await asWriter.post("/api/repos/pulls/threads/resolve", { number, thread: comment.thread });
  expect((await project.pull(pull)).merged_by).toBe("owner");
});

test("the box is not green over requested changes or an ejection, and links the run that failed", async () => {
  await project.protect({ required_checks: ["test"], merge_queue: true });
  const pull = await project.propose("judged", { "judged.txt": "text\n" });
  const headline = async () => (await mergeBox(pull)).querySelector(".headline");
  await project.report(pull.head_sha, "test");
  await asWriter.review(pull, "changes_requested");
  expect((await headline()).textContent).toMatch(/It can be merged.*writer requested changes/);
  await asWriter.review(pull, "approved");
  expect((await headline()).className).toBe("headline succeeded");

  const { entry } = await project.post("/api/repos/merge-queue/add", { number: pull.number });
  for (const name of ["optional", "test"]) {
    await project.post("/api/repos/checks", {
      sha: entry.sha,
      name,
      state: "failed",
      url: `https://ci.example/${name}`,
    });
  }
  const ejected = await headline();
  expect(ejected.className).toBe("headline blocked");
  expect(ejected.querySelector("a").getAttribute("href")).toBe("https://ci.example/test");

  await project.report(await project.change("judged", { "judged.txt": "mended\n" }), "test");
  expect((await headline()).textContent).toContain("Ready to merge");
});
