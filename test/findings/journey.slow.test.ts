// One pull request, with a real runner and real tools, as an assistant, a terminal and a browser see it.
import { expect, test } from "bun:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { launchChromium, openTab } from "../support/chromium.ts";
import { sharedInstance } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";
import { checkedPull, WITH_COUPONS } from "./checked-pull.ts";
import { reviewos } from "./reports.ts";

let project;
const shared = sharedInstance({}, async (instance) => {
  instance.startRunner();
  project = await checkedPull(instance);
});

async function problemsOf(number, { token } = shared.instance.admin) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", shared.instance.url), { requestInit }));
  const call = { name: "read_pull_request_problems", arguments: { owner: project.owner, repo: project.name, number } };
  return (await client.callTool(call).finally(() => client.close())).structuredContent;
}

test("one call tells an assistant everything that is wrong, and what it may not read", async () => {
  expect(await problemsOf(1)).toMatchObject({
    failed_checks: [{ name: "check", log: expect.stringContaining("1 file to fix") }, { name: "code scanning" }],
    findings: [{ rule: "lint/security/noGlobalEval", path: "src/cart.js", line: 4 }],
    fixes: [{ edits: [{ line: 5, added: "    return Math.max(gross - discount, 0);\n" }] }],
    coverage: { files: [{ path: "src/cart.js", lines: { uncovered: [[4, 5]] } }] },
    unknown: ["No test results have been reported for this commit."],
  });
  const narrow = await problemsOf(1, shared.instance.admin.withToken({ scopes: { pull_requests: "read" } }));
  expect(narrow).toMatchObject({ failed_checks: [], findings: [], coverage: null });
  expect(narrow.unknown).toContain("The findings cannot be read. The token lacks the scope checks:read.");
});

test("pr checks lists the finding, the fix and the uncovered lines", async () => {
  const { stdout, status } = await reviewos(project, ["pr", "checks", "1"]);
  expect(stdout).toMatch(
    /1 new finding\.\n1 +error +src\/cart.js:4 .*fix \d+ +src\/cart.js:5 +Biome.*not covered 4–5/s,
  );
  expect(status).toBe(1);
});

test.skipIf(lacks("chromium"))(
  "the diff shows a new finding, an uncovered line and a fix, which one click commits",
  async () => {
    await using browser = await launchChromium();
    const tab = await openTab(browser, shared.instance.admin);
    await tab.goto(`${project.path}/pull/1/files`);
    const lineAbove = (selector) => tab.locator(`tr:has(+ tr ${selector})`);
    expect(await lineAbove(".finding").innerText()).toContain("eval(coupon.formula)");
    expect(
      await lineAbove(".finding")
        .getByRole("img", { name: /not covered/i })
        .count(),
    ).toBe(1);
    expect(await lineAbove(".fix").first().innerText()).toContain("gross-discount,0");

    await tab.getByRole("button", { name: "Commit the fix" }).click();
    await tab.getByText("Suggestions applied.").waitFor();
    const { text } = await project.get("/api/repos/contents", { ref: "coupons", path: "src/cart.js" });
    expect(text).toBe(WITH_COUPONS.replace("gross-discount,0", "gross - discount, 0"));
    expect((await project.reaches(3)).state).toBe("succeeded");
  },
);

test("a commit that nothing has reported on is not called clean", async () => {
  await project.propose("draft", { "notes.md": "Notes\n" }, { draft: true });
  const { finding_counts, coverage, unknown } = await problemsOf(2);
  expect([finding_counts, coverage, unknown.length]).toEqual([null, null, 4]);
});
