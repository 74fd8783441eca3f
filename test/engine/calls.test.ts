import { expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { FOLDER, job, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();

const INTERFACE = {
  inputs: { level: { type: "number", required: true }, dry: { type: "boolean", default: true } },
  secrets: { key: { required: false } },
  outputs: { version: { value: "${{ jobs.build.outputs.version }}" } },
};
const CALLED = { [`${FOLDER}/build.yml`]: workflow({ build: job() }, { on: { workflow_call: INTERFACE } }) };
const calling = (library, keys) => {
  const uses = `${library.owner}/${library.name}/${FOLDER}/build.yml@main`;
  return workflow({ call: { uses, with: { level: 3 }, ...keys }, after: job({ needs: "call" }) });
};

async function libraryOf(caller, options) {
  const library = await caller.repository(options);
  await library.push(CALLED);
  return library;
}

test("a workflow of the same owner's is called with typed inputs and named secrets, and gives outputs", async () => {
  const { instance, repository, runner } = await scene(shared);
  for (const name of ["DEPLOY", "OTHER"]) await repository.post("/api/repos/secrets", { name, value: `${name}-value` });
  await repository.start(calling(await libraryOf(instance.admin), { secrets: { key: "${{ secrets.DEPLOY }}" } }));

  const called = await runner.claim();
  expect([called.name, called.contexts.inputs]).toEqual(["call / build", { level: 3, dry: true }]);
  expect(called.contexts.secrets.key).toBe("DEPLOY-value");
  expect(JSON.stringify(called)).not.toContain("OTHER-value");
  await runner.report(called, "succeeded", { outputs: { version: "1.2" } });
  expect((await runner.claim()).contexts.needs.call).toEqual({ result: "success", outputs: { version: "1.2" } });
});

test("secrets: inherit passes them all", async () => {
  const { instance, repository, runner } = await scene(shared);
  await repository.post("/api/repos/secrets", { name: "OTHER", value: "other-value" });
  await repository.start(calling(await libraryOf(instance.admin), { secrets: "inherit" }));
  expect((await runner.claim()).contexts.secrets.OTHER).toBe("other-value");
});

test.each([
  [{ with: {} }, '"level" is required'],
  [{ with: { level: "high" } }, "number"],
  [{ with: { level: 1, dyr: true } }, 'Did you mean "dry"?'],
  [{ secrets: { kye: "x" } }, 'Did you mean "key"?'],
])("a call with %j fails", async (keys, words) => {
  const { repository } = await scene(shared);
  const run = await repository.start(calling(repository, keys), CALLED);
  expect(run.job("call")).toMatchObject({ state: "failed", reason: expect.stringContaining(words) });
});

test.each([
  ["owner", false, "workflow_call_scope"],
  ["instance", false, undefined],
  ["instance", true, "There is no repository"],
])("with the scope %s, another owner's workflow (private: %p)", async (scope, isPrivate, refusal) => {
  await using instance = await Instance.start({ workflow_call_scope: scope });
  const library = await libraryOf(instance.user("neighbour"), { isPrivate });
  const [first] = (await (await instance.repository()).start(calling(library))).jobs;
  expect(first).toMatchObject(
    refusal ? { state: "failed", reason: expect.stringContaining(refusal) } : { state: "queued" },
  );
});

test("workflows that call each other are refused with the chain", async () => {
  const { repository } = await scene(shared);
  const callerOf = (name, on = "workflow_call") => workflow({ next: { uses: `./${FOLDER}/${name}.yml` } }, { on });
  const files = { [`${FOLDER}/a.yml`]: callerOf("b"), [`${FOLDER}/b.yml`]: callerOf("a") };
  const run = await repository.start(callerOf("a", "push"), files);
  expect(run.state).toBe("failed");
  expect(run.jobs[0].reason).toEndWith(["ci", "a", "b", "a"].map((name) => `${FOLDER}/${name}.yml`).join(" → "));
});
