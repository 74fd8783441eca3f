import { expect, test } from "bun:test";
import { job, script, sharedInstance, workflow } from "../support/scene.ts";

const STANDARD = workflow({ test: job() }, { name: "Standard" });
const OWN = workflow({ own: script("make") });

const shared = sharedInstance({}, ({ admin }) =>
  admin.post("/api/templates", { owner: "acme", name: "ci", text: STANDARD }),
);

const apply = (repository, fields) => repository.post("/api/repos/templates/apply", { name: "ci", ...fields });

test("a template with errors is refused with its line, and only an owner publishes", async () => {
  const { instance } = shared;
  const template = { owner: "acme", name: "ci", text: STANDARD.replace("runs-on", "run-on") };
  await expect(instance.admin.post("/api/templates", template)).rejects.toThrow(/422 .*ci\.yml:5:5: unknown key/s);
  await expect(instance.user("eve").post("/api/templates", { ...template, text: OWN })).rejects.toThrow("403");
  await expect(instance.admin.post("/api/templates", { ...template, name: "../ci" })).rejects.toThrow("422 name");
  expect((await instance.admin.get("/api/templates", { owner: "acme" })).templates).toMatchObject([{ text: STANDARD }]);
});

test("applying is a real commit, which starts its run, even in an empty repository", async () => {
  const { admin } = shared.instance;
  const empty = { owner: "acme", repo: "empty" };
  await admin.post("/api/repos", empty);
  const { commit } = await admin.post("/api/repos/templates/apply", { ...empty, name: "ci" });
  expect((await admin.get("/api/repos/workflow-runs", empty)).runs).toMatchObject([
    { sha: commit, workflow: "Standard" },
  ]);
  expect((await admin.post("/api/repos/templates/apply", { ...empty, name: "ci" })).commit).toBeNull();
});

test.each([".github/workflows/ci.yml", ".github/workflows/CI.yaml", ".reviewos/workflows/ci.yml"])(
  "%s is overwritten only when that is asked for",
  async (path) => {
    const repository = await shared.instance.repository();
    await repository.push({ [path]: OWN });
    await expect(apply(repository)).rejects.toThrow(`409 ${path} exists on main`);
    expect(await repository.get("/api/repos/raw", { path })).toBe(OWN);
    await apply(repository, { overwrite: true });
    await repository.git("pull", "--quiet", "--ff-only", repository.remote, "main");
    expect(await repository.git("show", `HEAD:${path}`)).toBe(STANDARD.trim());
  },
);

test("it goes in the folder that is read, and a protected branch takes it only through another", async () => {
  const repository = await shared.instance.repository();
  await repository.push({ ".reviewos/workflows/own.yml": OWN, ".github/workflows/ci.yml": OWN });
  await repository.post("/api/repos/branch-protection", { branch: "main", required_approvals: 1 });
  await expect(apply(repository)).rejects.toThrow("main is protected");
  expect((await apply(repository, { branch: "add-ci" })).path).toBe(".reviewos/workflows/ci.yml");
  expect((await repository.post("/api/repos/pulls", { title: "Add CI", head: "add-ci" })).pull.commits).toBe(1);
});

test("without script: publish, apply and withdraw. The copy and its run stay, and the public sees no template", async () => {
  const { admin, anonymous } = shared.instance;
  await admin.post("/api/organisations", { organisation: "guild" });
  const repository = await admin.repository({ owner: "guild", isPrivate: false });
  const visitor = await admin.browse();
  await visitor.open("/organisations/guild/templates");
  expect((await visitor.press("Publish", { name: "lint", text: "on: push" })).text).toContain('"jobs" is missing');
  await visitor.press("Publish", { text: STANDARD, description: "House rules" });
  expect((await (await anonymous.browse()).open(`${repository.path}/workflows`)).text).not.toContain("House rules");

  await visitor.open(`${repository.path}/workflows`);
  expect((await visitor.press("Commit it")).text).toContain("Add lint.yml from the templates of guild");
  await visitor.open("/organisations/guild/templates");
  expect((await visitor.press("Withdraw")).text).not.toContain("House rules");
  expect((await repository.run(1)).states).toEqual({ test: "queued" });
  expect(await repository.get("/api/repos/raw", { path: ".github/workflows/lint.yml" })).toBe(STANDARD);
});
