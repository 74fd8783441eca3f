// Runs cases.ts against the runner's own checkout, with and without isolation.
//
// With REAL_CHECKOUT set to a clone of actions/checkout, its tags v4 and v7 run the same cases, and every fact of the
// probe has to be the same for them as for ours, whether or not a case names it.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { printed } from "../isolation/support.ts";
import { Instance } from "../support/instance.ts";
import { lacksSandbox } from "../support/sandbox.ts";
import { lacks } from "../support/shell.ts";
import { CASES } from "./cases.ts";
import { startCases } from "./world.ts";

const { REAL_CHECKOUT } = process.env;
const ISOLATIONS = (await lacksSandbox()) ? ["host"] : ["host", "sandbox"];
const VARIANTS = [
  ...ISOLATIONS.map((label) => ({ name: label, label })),
  ...(REAL_CHECKOUT ? [{ name: "real", label: ISOLATIONS.at(-1), isReal: true }] : []),
];

describe.skipIf(lacks("git-lfs", "ssh", "ssh-keygen"))("actions/checkout", () => {
  const results = new Map();
  let instances = [];

  beforeAll(async () => {
    instances = await Promise.all([Instance.start({ ssh_listen: "127.0.0.1:0" }), Instance.start()]);
    const app = await startCases(...instances, Object.values(CASES), VARIANTS, REAL_CHECKOUT);
    for (const isolation of ISOLATIONS) instances[0].startRunner({ isolation, labels: [isolation], capacity: 4 });
    for (let number = 1; number <= (await app.runs())[0].number; number++) {
      for (const job of (await app.reaches(number, undefined, 600)).jobs) {
        const logs = await app.logs({ jobs: [job] });
        results.set(job.name, { state: job.state, logs, facts: factsIn(logs) });
      }
    }
  }, 900_000);
  afterAll(() => Promise.all(instances.map((instance) => instance.stop())));

  for (const { name, isReal } of VARIANTS) {
    for (const [index, [title, { leaves, after, fails, unlikeReal }]] of Object.entries(CASES).entries()) {
      if (isReal && unlikeReal) continue;
      test(`${name}: ${title}`, () => {
        const { state, logs, facts } = results.get(`${name}-${index}`);
        expect(state, logs).toBe(fails ? "failed" : "succeeded");
        if (fails && !isReal) expect(logs).toContain(fails);
        expectFacts(facts, leaves, "");
        expectFacts(facts, after, "after.");
        if (!isReal || fails) return;
        for (const ours of ISOLATIONS) expect(results.get(`${ours}-${index}`).facts).toEqual(facts);
      });
    }
  }
});

function factsIn(logs) {
  return Object.fromEntries(printed(logs).map((line) => /^([\w.]+)=(.*)$/.exec(line)?.slice(1) ?? [line, ""]));
}

function expectFacts(facts, expected = {}, prefix) {
  for (const [name, wanted] of Object.entries(expected)) {
    const fact = expect(facts[prefix + name], prefix + name);
    if (wanted?.has) fact.toContain(wanted.has);
    else if (wanted?.lacks) fact.not.toContain(wanted.lacks);
    else fact.toBe(wanted);
  }
}
