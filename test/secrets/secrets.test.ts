import { describe, expect, test } from "bun:test";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Instance } from "../support/instance.ts";
import { FOLDER, job, runnerFor, scene, sharedInstance, workflow } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { writeFiles } from "../support/shell.ts";

const secret_stores = {
  mounted: { directory: "mounted", repositories: ["acme/*"] },
  theirs: { directory: "mounted", repositories: ["other/*"] },
};
const shared = sharedInstance({ secret_stores });

test.each(["secrets", "variables"])("%s: the narrowest level answers", async (kind) => {
  await using instance = await Instance.start();
  const { repository, runner } = await scene({ instance });
  await repository.post("/api/repos/environments", { name: "live" });
  const setters = {
    instance: (fields) => instance.admin.post(`/api/${kind}`, fields),
    ...(kind === "secrets" && {
      pool: (fields) => instance.admin.post("/api/secrets", { ...fields, pool: repository.name }),
    }),
    owner: (fields) => instance.admin.post(`/api/${kind}`, { ...fields, owner: "acme" }),
    repository: (fields) => repository.post(`/api/repos/${kind}`, fields),
    environment: (fields) => repository.post(`/api/repos/${kind}`, { ...fields, environment: "LIVE" }),
  };
  for (const [level, set] of Object.entries(setters)) {
    await set({ name: "key", value: level });
    await repository.start(workflow({ deploy: job({ environment: "live" }) }));
    const { contexts } = await runner.claim();
    expect(contexts[kind === "secrets" ? kind : "vars"].KEY).toBe(level);
  }
  const [listed] = (await repository.get(`/api/repos/${kind}`, { environment: "live" }))[kind];
  const overridden = ["repository", "owner", "instance"].map((level) => ({ level, value: level }));
  const shown = kind === "secrets" ? {} : { value: "environment", overrides: overridden };
  expect(listed).toEqual({ name: "KEY", level: "environment", updated_at: expect.any(String), ...shown });
});

test("a pool's secret reaches only its own machines, and an owner's only their repositories", async () => {
  const { instance, repository, runner } = await scene(shared);
  const neighbour = instance.user("neighbour");
  await instance.admin.post("/api/secrets", { pool: repository.name, name: "OF_POOL", value: "pooled" });
  await neighbour.post("/api/secrets", { owner: "neighbour", name: "OF_OWNER", value: "owned" });
  await repository.start(workflow({ a: job(), b: job() }));
  const held = [await runner.claim(), await (await instance.stubRunner()).claim()];
  expect(held.map(({ contexts: { secrets } }) => [secrets.OF_POOL, secrets.OF_OWNER])).toEqual([
    ["pooled", undefined],
    [undefined, undefined],
  ]);
  for (const where of [{}, { owner: "acme" }]) {
    await expect(neighbour.post("/api/secrets", { ...where, name: "A", value: "b" })).rejects.toThrow("403");
  }
});

test("a secret that is copied to another row fails the job by name", async () => {
  const { instance, repository, runner } = await scene(shared);
  for (const name of ["PUBLIC", "PRIVATE"]) await repository.post("/api/repos/secrets", { name, value: `the ${name}` });
  expect(JSON.stringify(instance.app.db.all("SELECT * FROM secrets"))).not.toContain("the PRIVATE");
  instance.app.db.run(
    "UPDATE secrets SET sealed = (SELECT sealed FROM secrets WHERE name = 'PRIVATE') WHERE name = 'PUBLIC'",
  );
  await repository.start(workflow({ wide: job(), narrow: job({ reviewos: { secrets: ["PRIVATE"] } }) }));
  expect(await runner.drain()).toEqual(["narrow"]);
  expect((await repository.run(1)).job("wide").reason).toContain("PUBLIC cannot be decrypted");
});

test("the pages say which level answered and what it overrode", async () => {
  const { instance, repository } = await scene(shared);
  const visitor = await instance.admin.browse();
  await visitor.open(`${repository.path}/settings/secrets`);
  await visitor.press("Set the variable", { name: "REGISTRY", value: "near" });
  const { note } = await instance.admin.post("/api/variables", { owner: "acme", name: "REGISTRY", value: "far" });
  expect(note).toContain("1 narrower place");
  expect((await visitor.open(`${repository.path}/settings/secrets`)).text).toContain("nearoverrides the owner's far");

  const defaults = { run: { shell: "sh" } };
  await repository.start(workflow({ a: job({ env: { MODE: "quick" } }) }, { env: { MODE: "full" }, defaults }));
  const { text } = await visitor.open(`${repository.path}/run/1`);
  expect(text).toContain("MODEquickoverrides the workflow's fulljobdefaults.run.shellshworkflow");
});

test("the application key is rotated under a running server, and nothing stops working", async () => {
  await using instance = await Instance.start();
  const { repository, runner } = await scene({ instance });
  const keyFile = join(instance.app.folder, "application.key");
  await repository.post("/api/repos/secrets", { name: "OLD", value: "before" });
  await repository.start(workflow({ first: job(), second: job({ needs: "first" }) }));
  const first = await runner.claim();
  const oldKey = readFileSync(keyFile);

  expect((await reviewos(["admin", "rotate-key", "application", "--data", instance.app.folder])).status).toBe(0);
  await repository.post("/api/repos/secrets", { name: "NEW", value: "after" });
  await runner.report(first);
  await instance.restart();
  expect((await runner.claim()).contexts.secrets).toMatchObject({ OLD: "before", NEW: "after" });

  writeFileSync(keyFile, oldKey);
  const { stderr } = await reviewos(["admin", "sign-in-link", "acme", "--data", instance.app.folder]);
  expect(stderr).toContain("not this database's");
});

describe("a reference to a mounted folder", () => {
  async function claimWith(value) {
    const { repository, runner } = await scene(shared);
    await repository.post("/api/repos/secrets", { name: "KEY", value });
    await repository.start(workflow({ use: job() }));
    return (await runner.claim())?.contexts.secrets.KEY ?? (await repository.run(1)).jobs[0].reason;
  }

  test.each([
    ["store://mounted/app/key", "from the file"],
    ["store://mounted/absent", "The secret KEY cannot be read from its store. The store has no file absent."],
    ["store://mounted/out", "The secret KEY cannot be read from its store. out is a link that leaves the store."],
    ["store://theirs/app/key", expect.stringContaining('"repositories" do not include acme/')],
  ])("%s gives %s", async (value, want) => {
    const folder = join(shared.instance.app.folder, "mounted");
    await writeFiles(folder, { "app/key": "\ufefffrom the file\r\n", out: null });
    symlinkSync("../application.key", join(folder, "out"));
    expect(await claimWith(value)).toEqual(want);
  });

  test.each(["store://mounted/../application.key", "store://mounted//etc/passwd", "store://elsewhere/key"])(
    "%s is refused when it is set",
    (value) => expect(claimWith(value)).rejects.toThrow("422"),
  );

  test("is followed before a caller passes it on, by one of several racing runners", async () => {
    const { instance, repository } = await scene(shared);
    await writeFiles(instance.app.folder, { "mounted/passed": "passed on" });
    await repository.post("/api/repos/secrets", { name: "KEY", value: "store://mounted/passed" });
    const called = workflow({ use: job() }, { on: { workflow_call: { secrets: { inner: {} } } } });
    const call = { uses: `./${FOLDER}/called.yml`, secrets: { inner: "<${{ secrets.KEY }}>" } };
    await repository.start(workflow({ call }), { [`${FOLDER}/called.yml`]: called });
    const runners = await Promise.all([1, 2, 3].map(() => runnerFor(repository)));
    const claimed = (await Promise.all(runners.map((runner) => runner.claim()))).filter(Boolean);
    expect(claimed).toMatchObject([{ contexts: { secrets: { inner: "<passed on>" } }, masks: ["passed on"] }]);
  });
});
