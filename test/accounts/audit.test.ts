import { expect, test } from "bun:test";
import { OPERATIONS } from "../../src/operations/all.ts";
import { Instance } from "../support/instance.ts";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();

/** These are questions that need a body. */
const QUESTIONS = ["POST /api/repos/tests/split", "POST /api/repos/try/missing"];
/** A reviewer's own notes, and the keys typed in a shell, whose opening is audited. Nobody else may see those. */
const PRIVATE = /^POST \/api\/repos\/(pulls\/(pending|viewed)|workflow-runs\/shell\/input)/;

test("every operation that changes something is audited", () => {
  const posts = Object.values(OPERATIONS)
    .flatMap(Object.values)
    .filter(({ route }) => route.startsWith("POST") && !PRIVATE.test(route));
  expect(posts.filter(({ audit }) => !audit).map(({ route }) => route)).toEqual(QUESTIONS);
});

test("an entry names the person and the token, and never holds a secret's value", async () => {
  const { instance, repository } = await scene(shared);
  const scripted = repository.as(instance.admin.withToken({ name: "terraform", scopes: { secrets: "write" } }));
  await scripted.post("/api/repos/secrets", { name: "KEY", value: "hunter2" });
  const visitor = await instance.admin.browse();
  await visitor.open(`${repository.path}/settings/secrets`);
  await visitor.press("Set the variable", { name: "REGION", value: "eu" });

  expect((await repository.get("/api/repos/audit")).entries.slice(0, 2)).toMatchObject([
    { verb: "variable.set", actor: "acme", token: null, detail: { name: "REGION", value: "eu" } },
    { verb: "secret.set", actor: "acme", token: { name: "terraform" }, detail: { name: "KEY" } },
  ]);
  const { text } = await visitor.open("/instance/audit?verb=secret");
  expect([text.includes('the token "terraform"'), text.includes("REGION")]).toEqual([true, false]);
  expect(JSON.stringify(instance.app.db.all("SELECT * FROM audit_log"))).not.toContain("hunter2");
  await expect(instance.user("curious").get("/api/instance/audit")).rejects.toThrow("403");
});

test("a token that may start runs may not manage workflows, open gates or touch the fleet", async () => {
  const { instance, repository } = await scene(shared);
  await repository.push({ ".github/workflows/ci.yml": workflow({ a: job() }, { on: "workflow_dispatch" }) });
  const narrow = repository.as(instance.admin.withToken({ scopes: { actions: "write", contents: "admin" } }));
  const fields = { workflow: "ci.yml", number: 1, job: "a", operation: "create-pool", pool: "p" };
  expect(await narrow.post("/api/repos/workflows/dispatch", fields)).toHaveProperty("run");
  for (const path of [
    "repos/workflows/disable",
    "repos/workflows/enable",
    "repos/workflow-runs/approve",
    "instance/fleet",
  ]) {
    await expect(narrow.post(`/api/${path}`, fields)).rejects.toThrow("403 The token lacks the scope");
  }
});

test("an entry says which token was revoked, and not what a mirror signs in with", async () => {
  await using instance = await Instance.start({ outbound_allow: "127.0.0.1" });
  const { admin } = instance;
  admin.withToken({ scopes: {} });
  const [{ id }] = (await admin.get("/api/user/tokens")).tokens;
  await admin.post("/api/user/tokens/revoke", { token_id: id });
  await admin.post("/api/repos/mirror", { repo: "copy", url: `${instance.url}/no/source`, username: "a-token" });
  const { entries } = await admin.get("/api/instance/audit");
  expect(entries.map(({ detail }) => detail)).toEqual([
    { repo: "copy", private: true, interval_minutes: 10 },
    { token_id: id, name: expect.any(String) },
  ]);
});
