import { afterAll, beforeAll, expect, test } from "bun:test";
import fc from "fast-check";
import { partition } from "../../src/test-results/partition.ts";
import { Instance } from "../support/instance.ts";
import { Tested } from "./reports.ts";

let instance, project;
beforeAll(async () => {
  instance = await Instance.start();
  project = await Tested.create(instance);
});
afterAll(() => instance.stop());

const share = (fields) => project.post("/api/repos/tests/split", fields);

function recordTimings(suite, timings) {
  const results = Object.entries(timings).map(([file, duration_ms]) => [file, { file, duration_ms }]);
  return project.record(Object.fromEntries(results), { suite });
}

test.each([
  ["the longest goes first", [1, 1, 1, 3], [1, 1, 1, 0], "recorded timings of 4 items"],
  ["untimed items cost the median", [10, 10, undefined, undefined], [0, 1, 0, 1], "2 items have none"],
  ["items that take no time are still shared", [0, 0], [0, 1], "recorded timings"],
  ["with no history, items are dealt out", [undefined, undefined, undefined], [0, 1, 0], "no timing history"],
])("%s", (_name, timings, nodes, note) => {
  expect(partition(timings, 2)).toEqual({ nodes, note: expect.stringContaining(note) });
});

test("the shares are a partition, whatever arrives between requests and whichever shard asks again", async () => {
  const name = fc.stringMatching(/^[a-d]{1,2}\.js$/);
  const timings = fc.dictionary(name, fc.nat(5000), { maxKeys: 8 });
  const rounds = fc.array(timings, { minLength: 1, maxLength: 4 });
  const key = fc.option(fc.constant("run 1"), { nil: undefined });
  const property = fc.asyncProperty(fc.array(name), rounds, key, async (items, arrivals, key) => {
    const request = { suite: instance.uniqueName("suite"), nodes: arrivals.length, key };
    const shares = [];
    for (const [index, arrival] of arrivals.entries()) {
      await recordTimings(request.suite, arrival);
      shares.push((await share({ ...request, index, items: index % 2 ? items.toReversed() : items })).items);
    }
    expect(shares.flat().sort()).toEqual([...new Set(items)].sort());
    expect((await share({ ...request, index: 0, items })).items).toEqual(shares[0]);
  });
  await fc.assert(property, { numRuns: 30 });
});

test("a new key takes up new timings, however the files are spelt", async () => {
  const request = { suite: "spelling", nodes: 2, index: 0, items: ["./t/a.js", "./t/b.js", "./t/c.js"] };
  expect((await share({ ...request, key: "1" })).items).toEqual(["./t/a.js", "./t/c.js"]);
  await recordTimings("spelling", { "/ci/t/a.js": 1, "t\\b.js": 9, "t/c.js": 1 });
  expect(await share({ ...request, key: "2" })).toEqual({
    items: ["./t/b.js"],
    note: "Split by the recorded timings of 3 items.",
  });
  await expect(share({ ...request, index: 2 })).rejects.toThrow("422 index counts from 0");
});
