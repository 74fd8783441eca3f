import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chooseErrorLines, MOST_EXCERPT_LINES } from "../../src/results/error-lines.ts";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance({}, (instance) => instance.startRunner({ labels: ["real"] }));
const outputOf = (tool) => readFileSync(join(import.meta.dir, `../../fixtures/failures/${tool}.txt`), "utf8");
const noise = (word, length) => Array.from({ length }, (_, index) => `${word} ${index}`);

function choose(texts) {
  const lines = texts.map((text, index) => ({ line: index + 1, kind: "output", text }));
  return chooseErrorLines(lines.filter(({ text }) => text.trim())).map(({ text }) => Bun.stripANSI(text));
}

test.each([
  ["node-tap", ["not ok 1 - adds up the prices", "cart.test.mjs:5:26", "+   total: 5"], /coupon|payment/],
  ["node-spec", ["✖ adds up the prices", "+   total: 5", "cart.test.mjs:5:66"], /coupon|payment|node:internal/],
  ["pytest", ["assert total([2, 2]) == 4", "E       assert 5 == 4", "test_cart.py:11"], /coupon|payment|loading/],
  ["python", ['return row["price"]', "KeyError: 'price'"], /migrated|connection 0/],
  ["cargo-test", ["panicked at src/lib.rs:67", "left: 5", "right: 4"], /coupon|payment|unused|rustc/],
  ["cargo-build", ["error[E0308]", "src/lib.rs:6:5", "expected `u32`, found `&str`"], /unused/],
  ["tsc", ["TS2322", "Type 'string' is not assignable to type 'number'", "TS2551"], /lib\.dom/],
  ["tsc-pretty", ["TS2322", "TS2551", "cart.totl * 0.2"], /lib\.dom/],
  ["go-test", ["total is 5, want 4", "--- FAIL: TestTotal"], /Coupon|Payment|refused/],
  ["jest", ["● adds up the prices", "Received: 5", "cart.test.js:3:21"], /✓|console\.log$/m],
  ["vitest", ["adds up the prices", "expected 5 to be 4", "cart.test.js:3:21"], /✓/],
  ["bun", ["(fail) adds up the prices", "Received: 5", "cart.test.js:3:21"], /\(pass\)/],
  ["make", ["part3.c:2:10: error", "return prise + 1", "part3.o] Error 1"], /unused variable/],
])("the excerpt of %s holds its error, however much follows", (tool, wanted, unwanted) => {
  const printed = outputOf(tool).split("\n");
  for (const lines of [printed, [...noise("fetching", 200), ...printed, ...noise("cleaning", 200)]]) {
    const excerpt = choose(lines);
    for (const text of wanted) expect(excerpt.join("\n")).toContain(text);
    expect(excerpt.join("\n")).not.toMatch(unwanted);
    expect(excerpt.length).toBeLessThanOrEqual(MOST_EXCERPT_LINES);
  }
});

test("with no sign of an error it is the last lines", () => {
  expect(choose(noise("0 errors in", 50))).toEqual(noise("0 errors in", 50).slice(-10));
});

test("of many reports the first are kept, and of many messages the last", () => {
  const reports = choose([...noise("a.c:1:1: error: number", 500), ...noise("done", 20)]);
  expect([reports[0], reports.at(-1)]).toEqual(["a.c:1:1: error: number 0", "done 19"]);
  const messages = choose([...noise("TypeError: number", 500), ...noise("done", 20)]);
  expect(messages).toContain("TypeError: number 499");
  expect(messages).not.toContain("TypeError: number 0");
  expect(Math.max(reports.length, messages.length)).toBeLessThanOrEqual(MOST_EXCERPT_LINES);
});

test("the API and the page show the errors at both ends of a long step, as text, and mark the gaps", async () => {
  const { instance, repository } = await scene(shared);
  const run = "cat first.txt; seq 60000; cat second.txt; seq 500; exit 1";
  const steps = [
    { run: "echo 'z.c:1:1: error: allowed'; false", "continue-on-error": true },
    { name: "Build", run },
  ];
  const files = { "first.txt": "a.c:1:1: error: <b>first</b>\n", "second.txt": `KeyError: ${"x".repeat(5000)}\n` };
  const { jobs } = await repository.finish(workflow({ build: job({ "runs-on": "real", steps }) }), files);

  const { step, lines } = await repository.get("/api/repos/workflow-runs/failure", { job: jobs[0].id });
  expect(step.name).toBe("Build");
  expect(lines[0]).toMatchObject({ text: "a.c:1:1: error: <b>first</b>", skipped: 0 });
  expect(lines.find(({ text }) => text.startsWith("KeyError")).text).toHaveLength(1001);
  expect(lines.length + lines.reduce((sum, { skipped }) => sum + skipped, 0)).toBe(60_503);

  const { document } = await (await instance.admin.browse()).open(`${repository.path}/run/1`);
  expect(document.querySelector(".excerpt").textContent).toMatch(/<b>first<\/b>.*59,?9\d\d lines.*KeyError/s);
  expect(document.querySelector(".excerpt b")).toBeNull();
});
