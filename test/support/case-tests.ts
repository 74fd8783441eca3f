import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readCases } from "./cases.ts";
import { Instance } from "./instance.ts";
import { lacks } from "./shell.ts";

const LACKS_PYTHON = lacks("python3");

async function checkCase(instance, { files, secrets = {}, vars = {}, ref, message, expect: wanted }) {
  const repository = await instance.repository();
  for (const [name, value] of Object.entries(secrets)) await repository.post("/api/repos/secrets", { name, value });
  for (const [name, value] of Object.entries(vars)) await repository.post("/api/repos/variables", { name, value });

  const sha = await repository.push(files, { ref, message });
  const runs = await repository.runs({ sha, event: "push" });
  expect(runs).toHaveLength(wanted.run === "none" ? 0 : 1);
  if (wanted.run === "none") return;

  const run = await repository.reaches(runs[0].number);
  const logs = await repository.logs(run);
  expect({ run: run.state, jobs: run.states }, logs).toEqual({ run: wanted.run, jobs: wanted.jobs ?? run.states });
  for (const [name, text] of Object.entries(wanted.reasons ?? {})) expect(run.job(name).reason).toContain(text);
  for (const text of wanted.logs ?? []) expect(logs).toContain(text);
  for (const text of wanted.not_logs ?? []) expect(logs).not.toContain(text);
}

/** A test for each case in the folders. They have a server of their own, so that its runner takes every job. */
export function testCases(isolation, folders) {
  let instance;
  beforeAll(async () => {
    instance = await Instance.start();
    instance.startRunner({ capacity: 24, isolation });
  });
  afterAll(() => instance.stop());

  describe.concurrent.each(folders)("%s", (folder) => {
    for (const [name, example] of readCases(folder)) {
      const isSkipped = LACKS_PYTHON && JSON.stringify(example.files).includes("python3");
      test.skipIf(isSkipped)(name, () => checkCase(instance, example));
    }
  });
}
