// Jobs that a job adds to its run, and the values that jobs pass each other.
import { expect, test } from "bun:test";
import { stringify } from "yaml";
import { job, runnerFor, scene, script, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance({}, (instance) => instance.startRunner({ labels: ["real"] }));
const many = (prefix, amount) => Object.fromEntries(Array.from({ length: amount }, (_, n) => [prefix + n, job()]));

async function uploader(keys) {
  const context = await scene(shared);
  await context.repository.start(workflow({ generate: job(keys) }));
  const held = await context.runner.claim();
  const upload = (jobs, { by = held, id = crypto.randomUUID() } = {}) => {
    const text = typeof jobs === "string" ? jobs : stringify({ jobs }, { aliasDuplicateObjects: false });
    return context.runner.send("jobs", by.credential, { id, text });
  };
  return { ...context, held, upload };
}

test("uploaded jobs join the run once, under their uploader's name", async () => {
  const { repository, runner, held, upload } = await uploader();
  for (const _ of [1, 2]) await upload({ added: job({ needs: "generate" }) }, { id: "same" });
  await runner.report(held);
  expect(await runner.drain()).toEqual(["added"]);
  expect((await repository.run(1)).jobs.map(({ uploaded_by }) => uploaded_by)).toEqual([null, "generate"]);
});

test("they stay in their uploader's pool, at its priority, with no more than its secrets", async () => {
  const { instance, repository, runner, upload } = await uploader({ reviewos: { secrets: ["ONE"], priority: -5 } });
  for (const name of ["ONE", "TWO"]) await repository.post("/api/repos/secrets", { name, value: `the ${name}` });
  const { warnings } = await upload({ added: job({ reviewos: { priority: 9 } }) });
  expect(warnings).toContain("priority");

  const outsider = await instance.stubRunner();
  expect((await outsider.claimAll()).filter(({ name }) => name === "added")).toBeEmpty();
  await repository.start(workflow({ ordinary: job() }));
  const [first, second] = await (await runnerFor(repository)).claimAll();
  expect([first.name, second.name, await runner.claim()]).toEqual(["ordinary", "added", null]);
  expect([second.contexts.secrets.ONE, second.contexts.secrets.TWO]).toEqual(["the ONE", undefined]);
});

test.each([
  ["a secret beyond the uploader's", { a: job({ reviewos: { secrets: ["TWO"] } }) }, '"TWO"'],
  ["an unknown need", { a: job({ needs: "nothing" }) }, "upload:"],
  ["a name that is taken", { generate: job() }, "generate"],
  ["51 jobs", many("j", 51), "50 jobs"],
  ["over 200 KiB", "#".repeat(200 * 1024 + 1), "200 KiB"],
])("refuses %s, and adds nothing", async (_name, jobs, mention) => {
  const { repository, upload } = await uploader({ reviewos: { secrets: ["ONE"] } });
  await expect(upload(jobs)).rejects.toThrow(mention);
  expect((await repository.run(1)).jobs).toHaveLength(1);
});

test.each([
  ["20 uploads", 20, 1],
  ["500 jobs", 10, 49],
])("a run stops at %s", async (limit, uploads, size) => {
  const { upload } = await uploader();
  for (let round = 0; round < uploads; round++) await upload(many(`r${round}-`, size));
  await expect(upload(many("last", 10))).rejects.toThrow(limit);
});

test("uploads stop at three deep", async () => {
  const { runner, held, upload } = await uploader();
  let by = held;
  for (const name of ["one", "two", "three"]) {
    await upload({ [name]: job() }, { by });
    by = await runner.claim();
  }
  await expect(upload({ four: job() }, { by })).rejects.toThrow("3 deep");
});

test("reviewos-meta gets, sets and compares, and its credential is out of the step's sight", async () => {
  const steps = `
    ! reviewos-meta get missing > printed; test ! -s printed
    reviewos-meta set version 1 --if-absent
    if reviewos-meta set version 9 --if-absent; then exit 1; fi
    if reviewos-meta set version 9 --if-value 0; then exit 1; fi
    echo 2 | reviewos-meta set version --if-value 1
    if head -c 10241 /dev/zero | tr '\\0' x | reviewos-meta set big; then exit 1; fi
    if { env; grep -r '' .git/config; } | grep -q 'rva[_]'; then exit 1; fi`;
  const { repository } = await scene(shared);
  const run = await repository.finish(workflow({ meta: script(steps, { "runs-on": "real" }) }));
  expect([run.state, run.metadata], run.logs).toEqual(["succeeded", { version: "2" }]);
});
