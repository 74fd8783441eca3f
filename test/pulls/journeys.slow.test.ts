// Both journeys are made in Chromium with script turned off.
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "bun:test";
import { Caller } from "../support/caller.ts";
import { launchChromium, openTab } from "../support/chromium.ts";
import { Instance } from "../support/instance.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";
import { lacks, until } from "../support/shell.ts";

const LINT = `
name: CI
on: [pull_request, merge_group]
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - run: |
          grep -n 'var ' cart.js | sed -E 's/^([0-9]+):.*/::error file=cart.js,line=\\1,title=no-var::Use let or const./'
          ! grep -q 'var ' cart.js
`;

function cart(declaration) {
  return `export function total(items) {\n  ${declaration} sum = 0;\n  for (const item of items) sum += item.price;\n  return sum;\n}\n`;
}

describe.skipIf(lacks("chromium"))("in a browser", () => {
  let browser, instance;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  beforeEach(async () => {
    instance = await Instance.start();
  });
  afterEach(() => instance.stop());
  afterAll(() => browser.close());

  const tabOf = (caller) => openTab(browser, caller, { javaScriptEnabled: false });
  const press = (tab, name) => tab.getByRole("button", { name, exact: true }).click();

  async function propose(tab, project, head) {
    await tab.goto(`${project.path}/pulls/new`);
    await tab.getByLabel("Merge the branch").selectOption(head);
    await tab.getByLabel("Title").fill("Add up the cart");
    await press(tab, "Open the pull request");
  }

  test("a change is linted on its line, refused, fixed, approved and landed through the queue", async () => {
    instance.startRunner();
    const project = await Project.create(instance, { [WORKFLOW]: LINT });
    const reviewer = instance.user("reviewer");
    await project.withMember(reviewer);
    const author = await tabOf(instance.admin);
    const reviewing = await tabOf(reviewer);
    await author.goto(`${project.path}/settings/branches`);
    await author.getByRole("textbox", { name: "Required checks" }).fill("lint");
    await author.getByLabel("Required approvals").fill("1");
    await author.getByLabel("Land changes through a merge queue").check();
    await press(author, "Protect");

    await project.change("cart", { "cart.js": cart("var") });
    await propose(author, project, "cart");
    await project.reaches(1);
    await author.reload();
    expect(await author.locator(".obstacles").innerText()).toContain('The required check "lint" failed.');
    expect(await author.getByRole("button", { name: "Add to the merge queue" }).count()).toBe(0);
    await expect(project.merge({ number: 1 })).rejects.toThrow("409");
    await author.getByRole("link", { name: "Use let or const." }).click();
    expect(await author.locator("tr:has(+ tr .annotation)").innerText()).toContain("var sum = 0;");

    await project.change("cart", { "cart.js": cart("let") });
    await project.reaches(2);
    await reviewing.goto(`${project.path}/pull/1/files`);
    expect(await reviewing.locator(".annotation").count()).toBe(0);
    const line = reviewing.locator("tr", { hasText: "let sum" });
    await line.hover();
    await line.getByRole("link", { name: "Comment" }).click();
    await reviewing.getByRole("textbox", { name: "Comment on line 2" }).fill("Better.");
    await press(reviewing, "Comment now");
    await press(reviewing, "Resolve");
    await reviewing.getByText("Review", { exact: true }).click();
    await press(reviewing, "Approve");

    await author.goto(`${project.path}/pull/1`);
    await press(author, "Add to the merge queue");
    const tested = await project.reaches(3);
    await until("the landing", async () => (await project.pull({ number: 1 })).merged_at);
    expect(tested).toMatchObject({ event: "merge_group", state: "succeeded", sha: await project.tip() });
    await author.goto(`${project.path}/queue`);
    expect(await author.locator("#entry-1").innerText()).toMatch(/landed\s+Add up the cart/);
  });

  test("a stranger's fork waits for approval, and its job is then given nothing", async () => {
    const project = await Project.create(
      instance,
      { [WORKFLOW]: workflow("pull_request", { test: { permissions: "write-all" } }) },
      { isPrivate: false },
    );
    await project.post("/api/repos/secrets", { name: "DEPLOY_KEY", value: "kept-from-forks" });
    const plain = await instance.stubRunner();
    const isolated = await instance.stubRunner({ isolation: "sandbox" });
    const stranger = instance.user("stranger");
    const fork = await project.forkedBy(stranger);
    await fork.change("cart", { [WORKFLOW]: workflow("pull_request", { planted: {} }) });

    const visiting = await tabOf(stranger);
    const maintainer = await tabOf(instance.admin);
    await propose(visiting, project, "stranger:cart");
    expect(await visiting.locator(".held-runs").innerText()).toContain("1 run waits for approval");
    expect(await visiting.getByRole("button", { name: "Approve and run" }).count()).toBe(0);
    expect(await isolated.claim()).toBeNull();
    await maintainer.goto(visiting.url());
    await press(maintainer, "Approve and run");

    expect(await plain.claim()).toBeNull();
    const job = await isolated.claim();
    expect(job).toMatchObject({ name: "test", trusted: false, masks: [] });
    expect(Object.keys(job.contexts.secrets)).toEqual(["GITHUB_TOKEN", "REVIEWOS_TOKEN"]);
    expect(JSON.stringify(job)).not.toMatch(/kept-from-forks|planted/);

    const asJob = project.as(new Caller(instance, { name: "job" }, job.contexts.secrets.GITHUB_TOKEN));
    expect(await asJob.tip()).toBe(await project.tip());
    expect((await asJob.tryPush("HEAD:refs/heads/planted")).stderr).toContain("403");
    await expect(asJob.report("main", "test")).rejects.toThrow("403");
    await expect(asJob.post("/api/repos/issues/comments", { number: 1, body: "Hello" })).rejects.toThrow("403");
  });
});
