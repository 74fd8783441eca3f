// Whole workflows with their expected results, pushed to and run by the real server and runner.

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { parseWorkflow } from "../src/workflow/parse.ts";
import { readCases } from "./support/cases.ts";
import { Instance } from "./support/instance.ts";
import { lacksSandbox } from "./support/sandbox.ts";
import { lacks } from "./support/shell.ts";

// Each kind of isolation has a server of its own, so that its runner takes every job.
const MODES = ["host", ...((await lacksSandbox()) ? [] : ["sandbox"])];
const LACKS_PYTHON = lacks("python3");
const instances = {};
beforeAll(async () => {
  for (const isolation of MODES) {
    instances[isolation] = await Instance.start();
    instances[isolation].startRunner({ capacity: 24, isolation });
  }
});
afterAll(() => Promise.all(Object.values(instances).map((instance) => instance.stop())));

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

// The slow ones go first, so that their waiting overlaps the others' work.
describe.concurrent.each(["slow", "actions", "extensions", "hooks"])("%s", (folder) => {
  for (const mode of MODES) {
    for (const [name, example] of readCases(folder)) {
      const isSkipped = LACKS_PYTHON && JSON.stringify(example.files).includes("python3");
      test.skipIf(isSkipped)(`${name} (${mode})`, () => checkCase(instances[mode], example));
    }
  }
});

test.each(readCases("invalid"))("invalid %s", (_name, { files, expect: { invalid } }) => {
  const { errors } = parseWorkflow(Object.values(files)[0]);
  const onTheLine = errors.filter(({ line, fix }) => invalid.lines.includes(line) && fix);
  const words = onTheLine.map(({ message, fix }) => `${message} ${fix}`);
  expect(
    words.filter((text) => invalid.mentions.every((word) => text.includes(word))),
    JSON.stringify(errors),
  ).not.toBeEmpty();
});
