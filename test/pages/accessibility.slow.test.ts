import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { lcov, upload } from "../coverage/reports.ts";
import { launchChromium, openTab } from "../support/chromium.ts";
import { Instance } from "../support/instance.ts";
import { job, script, workflow } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";
import { cases } from "../test-results/reports.ts";

const PAGES = [
  "",
  "/blob/main/sum.js",
  "/runs",
  "/run/1",
  "/run/2?q=4",
  "/workflows",
  "/pulls",
  "/pull/1",
  "/pull/1/files",
  "/tests",
  "/tests/all",
  "/tests/1",
  "/tests/run/1",
  "/tests/settings",
  "/coverage",
  "/coverage?pull=1",
  "/insight",
  "/notifications",
  "/settings",
  "/settings/webhooks",
];
const INSTANCE_PAGES = [
  "/",
  "/sign-in",
  "/reset-password",
  "/settings",
  "/instance/fleet/builders",
  "/inbox",
  "/settings/notifications",
  "/instance/insight",
  "/instance/audit",
  "/api/docs?q=gate",
  "/-/manual/secrets.md",
  "/-/manual?q=secret",
];

describe.skipIf(lacks("chromium"))("the main pages", () => {
  let instance, browser, repository;
  beforeAll(async () => {
    [instance, browser] = await Promise.all([Instance.start(), launchChromium()]);
    instance.startRunner();
    repository = await instance.repository();
    const check = script("grep -q + sum.js || { echo '::error file=sum.js,line=1::expected 4'; exit 1; }", {
      needs: "build",
    });
    await repository.finish(workflow({ build: job(), check }), { "sum.js": "const sum = (a, b) => a + b;\n" });
    await repository.push({ "sum.js": "const sum = (a, b) => a - b;\n" }, { ref: "refs/heads/fix" });
    await repository.post("/api/repos/pulls", { title: "Change the sum", head: "fix", base: "main" });
    const { sha } = await repository.reaches(2);
    for (const result of ["passed", "failed", "passed", "passed", "failed"]) {
      const report = cases({ adds: { result, duration_ms: 40, message: "expected 4" }, subtracts: "passed" });
      const origin = { suite: "unit", sha, branch: "fix", pull: 1, key: crypto.randomUUID() };
      await repository.post("/api/repos/tests/ingest", { ...origin, format: "json", report });
    }
    const { sha: base } = await repository.run(1);
    await upload(repository, { sha: base, branch: "main" }, lcov({ "sum.js": "p" }));
    await upload(repository, { sha, pull: 1 }, lcov({ "sum.js": "0" }));
    await instance.admin.post("/api/instance/fleet", { operation: "create-pool", pool: "builders" });
    await instance.quiet();
  });
  afterAll(() => Promise.all([browser.close(), instance.stop()]));

  test.each([
    ["in light", { colorScheme: "light" }],
    ["in dark, on a phone", { colorScheme: "dark", viewport: { width: 390, height: 800 } }],
  ])("%s, fit their width and give axe nothing serious", async (_name, options) => {
    const tab = await openTab(browser, instance.admin, options);
    await tab.addInitScript({ path: Bun.resolveSync("axe-core/axe.min.js", import.meta.dir) });
    const faults = [];
    for (const path of [...INSTANCE_PAGES, ...PAGES.map((page) => repository.path + page)]) {
      expect((await tab.goto(path)).status()).toBe(200);
      const violations = await tab.evaluate(async () => (await axe.run({ resultTypes: ["violations"] })).violations);
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      faults.push(...serious.map(({ id, nodes }) => `${path}: ${id} in ${nodes[0].html.slice(0, 120)}`));
      if (await tab.evaluate("document.documentElement.scrollWidth > innerWidth")) faults.push(`${path}: too wide`);
      const overflows = (rows) => rows.some((row) => row.scrollWidth > row.clientWidth);
      if (await tab.locator(".tabs").evaluateAll(overflows)) faults.push(`${path}: a tab is out of sight`);
    }
    expect(faults).toEqual([]);
  });

  test("a keyboard reaches a job and opens a step, with no script", async () => {
    const tab = await openTab(browser, instance.admin, { javaScriptEnabled: false });
    await tab.goto(`${repository.path}/run/2`);
    for (const target of [".job-rail a[data-key]", "#step-1 > summary"]) {
      for (let presses = 0; presses < 60 && (await tab.locator(`${target}:focus`).count()) === 0; presses++) {
        await tab.keyboard.press("Tab");
      }
      await tab.keyboard.press("Enter");
      await tab.waitForURL(/job=/);
    }
    expect(await tab.locator("#step-1[open]").count()).toBe(1);
  });
});
