import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { TOTP } from "otpauth";
import { launchChromium, openTab } from "../support/chromium.ts";
import { Instance } from "../support/instance.ts";
import { workflow } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";

describe.skipIf(lacks("chromium"))("forms", () => {
  let instance, browser, repository, tab;
  beforeAll(async () => {
    [instance, browser] = await Promise.all([Instance.start({ outbound_allow: ["127.0.0.1"] }), launchChromium()]);
    repository = await instance.repository({ name: "shop" });
    await repository.push({ "README.md": "Shop" });
    await instance.admin.post("/api/organisations", { organisation: "guild" });
    instance.user("guest");
    tab = await openTab(browser, instance.admin);
  });
  afterAll(() => Promise.all([browser.close(), instance.stop()]));

  const audited = (verb) => instance.app.db.column("SELECT count(*) FROM audit_log WHERE verb = $verb", { verb })[0];

  async function fill(path, form, fields) {
    await tab.goto(path);
    const found = tab.locator(`form:has([name=_form][value=${form}])`);
    for (const [name, value] of Object.entries(fields)) {
      const control = found.locator(`[name="${name}"]`);
      await (name.startsWith("scopes.") ? control.selectOption(value) : control.fill(value.call?.() ?? value));
    }
    return found;
  }

  test.each([
    ["issue.opened", "/acme/shop/issues/new", "open", { title: "Twice?" }],
    ["token.created", "/settings/tokens", "create", { name: "laptop", "scopes.contents": "read" }],
    ["webhook.created", "/acme/shop/settings/webhooks", "create", { url: () => `${instance.url}/healthz` }],
    ["member.invited", "/organisations/guild/members", "invite", { user: "guest" }],
  ])("%s happens once, though its form is sent three times and its page reloaded", async (verb, path, name, fields) => {
    const form = await fill(path, name, fields);
    const before = audited(verb);
    await form.evaluate((element) => {
      const send = () => fetch(location.href, { method: "POST", body: new FormData(element) });
      return Promise.all([send(), send()]);
    });
    await Promise.all([tab.waitForEvent("load"), form.locator("[type=submit]").first().click()]);
    await tab.reload();
    expect(audited(verb)).toBe(before + 1);

    const afresh = await fill(path, name, fields);
    await Promise.all([tab.waitForEvent("load"), afresh.locator("[type=submit]").first().click()]);
    expect(audited(verb)).toBe(before + 2);
  });

  test("Back and the same button does nothing more", async () => {
    const before = audited("issue.opened");
    const form = await fill("/acme/shop/issues/new", "open", { title: "Once" });
    await Promise.all([tab.waitForEvent("load"), form.locator("[type=submit]").click()]);
    await tab.goBack();
    await form.locator("[name=title]").fill("Once");
    await Promise.all([tab.waitForEvent("load"), form.locator("[type=submit]").click()]);
    expect(audited("issue.opened")).toBe(before + 1);
  });

  test("a new token is in view, is not stored, and is shown to no other session", async () => {
    const form = await fill("/settings/tokens#main", "create", { name: "phone", "scopes.contents": "read" });
    const [answer] = await Promise.all([tab.waitForResponse(/_result/), form.locator("[type=submit]").click()]);
    expect(answer.headers()["cache-control"]).toBe("no-store");
    expect((await tab.getByText(/^rvo_/).boundingBox()).y).toBeWithin(0, 800);
    expect((await (await instance.admin.browse()).open(tab.url())).text).not.toContain("rvo_");
  });

  test.each([
    ["secret.deleted", "/settings/secrets", "Delete", "secrets", { name: "KEY", value: "kept" }, "KEY"],
    ["label.deleted", "/labels", "Delete", "labels", { name: "<b>old" }, "<b>old"],
    ["environment.deleted", "/settings/environments", "Delete", "environments", { name: "live" }, "secrets"],
    ["repository.updated", "/settings", "Make public", "update", { private: true }, "logs and artifacts"],
  ])("without script, %s asks first, and can be declined", async (verb, page, label, route, made, words) => {
    await repository.post(`/api/repos/${route}`, made);
    const before = audited(verb);
    const plain = await openTab(browser, instance.admin, { javaScriptEnabled: false });
    await plain.goto(repository.path + page);
    const question = plain.getByRole("alertdialog");
    for (const answer of ["Not now", label]) {
      await plain.getByRole("button", { name: label, exact: true }).first().click();
      expect([await question.textContent(), audited(verb)]).toEqual([expect.stringContaining(words), before]);
      await question.getByRole("button", { name: answer }).click();
    }
    await plain.waitForLoadState();
    expect(audited(verb)).toBe(before + 1);
  });

  const press = (name, on = tab) => {
    return Promise.all([on.waitForEvent("load"), on.getByRole("button", { name, exact: true }).last().click()]);
  };
  const restored = () => tab.locator(".draft-note").first().waitFor();

  test("a draft outlives Back and a refusal, still meets a newer edit, and goes once it is sent", async () => {
    const { issue } = await repository.post("/api/repos/issues", { title: "Plan", body: "Old" });
    const address = `/acme/shop/issues/${issue.number}`;
    await tab.goto(address);
    await tab.getByText("Edit", { exact: true }).click();
    await tab.getByLabel("Description").fill("Mine");
    await tab.getByRole("link", { name: "Releases" }).click();
    await repository.post("/api/repos/issues/update", { number: issue.number, title: "Better plan", body: "Theirs" });
    await tab.goBack();
    await tab.reload();
    await restored();

    await press("Save");
    expect(await tab.locator(".newer-value .code").allTextContents()).toEqual(["Theirs"]);
    await press("Save");
    expect(await tab.getByRole("status").textContent()).toBe("Your change is saved.");
    const saved = await repository.get("/api/repos/issues/show", { number: issue.number });
    expect(saved.issue).toMatchObject({ title: "Better plan", body: "Mine" });
    await tab.waitForFunction(() => !JSON.stringify(sessionStorage).includes("Mine"));
  });

  test("a comment follows + to another line, until it is cancelled", async () => {
    await repository.push({ "list.txt": "one\ntwo\n" }, { ref: "refs/heads/list" });
    const { pull } = await repository.post("/api/repos/pulls", { title: "List", head: "list" });
    const choose = async (line) => {
      await tab.locator(`a[aria-label="Comment on line ${line}"]`).dispatchEvent("click");
      await tab.getByRole("textbox", { name: `Comment on line ${line}` }).waitFor();
    };
    await tab.goto(`/acme/shop/pull/${pull.number}/files`);
    await choose(1);
    await tab.locator("#new-thread textarea").fill("Half a thought");
    await choose(2);
    expect(await tab.getByRole("textbox", { name: "Comment on line 2" }).inputValue()).toBe("Half a thought");
    await tab.getByRole("link", { name: "Cancel" }).click();
    await tab.locator("#new-thread").waitFor({ state: "detached" });
    expect(await tab.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("Half");
  });

  test("a release's notes outlive the upload of a file", async () => {
    const { release } = await repository.post("/api/repos/releases", { tag: "v1", draft: true });
    await tab.goto(`/acme/shop/releases/edit/${release.id}`);
    await tab.getByLabel("Notes").fill("Long notes");
    await tab
      .getByLabel("Add a file")
      .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("a") });
    await tab.getByRole("button", { name: "Save the draft" }).click();
    await tab.getByText("a.txt has not been uploaded").waitFor();
    await press("Upload");
    await restored();
    await press("Save the draft");
    const saved = await repository.get("/api/repos/releases/show", { release: release.id });
    expect(saved.release).toMatchObject({ body: "Long notes", assets: [{ name: "a.txt" }] });
  });

  test.each([true, false])("after the session has ended, signing in carries on (script: %p)", async (hasScript) => {
    const password = "a long enough password";
    const person = instance.user(instance.uniqueName("writer"));
    await person.post("/api/user/password", { password });
    await repository.post("/api/repos/collaborators", { user: person.name, role: "read" });
    const own = await openTab(browser, person, { javaScriptEnabled: hasScript });
    await own.goto("/acme/shop/issues/new");
    await own.getByLabel("Title").fill("Late");
    await own.getByLabel("Description").fill("\nAfter a blank line");
    await own.context().clearCookies();
    await press("Open the issue", own);
    await own.getByLabel("Name").fill(person.name);
    await own.getByLabel("Password").fill(password);
    await press("Sign in", own);
    await press("Open the issue", own);
    const { issues } = await repository.get("/api/repos/issues", { author: person.name });
    expect(issues).toMatchObject([{ title: "Late", body: "\nAfter a blank line" }]);
  });

  test("the dispatch form has the chosen branch's inputs, and it and a gate send them as typed", async () => {
    const fields = [{ key: "note", default: "usual" }, { key: "version" }];
    const file = (inputs) => {
      const text = workflow(
        { gate: { reviewos: { block: { prompt: "Ship?", fields } } } },
        { on: { workflow_dispatch: { inputs } }, "run-name": "[${{ inputs.note }}] ${{ inputs.version }}" },
      );
      return { ".github/workflows/ship.yml": text };
    };
    await repository.push(file({ note: { default: "usual" }, version: {} }));
    await repository.push(file({ note: { default: "usual" }, version: { type: "number" }, more: {} }), {
      ref: "refs/heads/next",
    });
    await tab.goto("/acme/shop/workflows");
    await tab.getByText("Run this workflow").click();
    await tab.getByLabel("note").fill("");
    await tab.getByLabel("Branch or tag").fill("nex");
    await tab.locator("#suggestions option[value=next]").waitFor({ state: "attached" });
    await tab.getByLabel("Branch or tag").fill("next");
    await tab.keyboard.press("Tab");
    await tab.getByLabel("more").waitFor();
    await tab.getByLabel("version").fill("1.10");
    await press("Start the run");

    await tab.getByRole("textbox", { name: "note" }).fill("");
    await tab.getByRole("textbox", { name: "version" }).fill("2.50");
    await press("Open the gate");
    const run = await repository.reaches(1);
    const { job } = await repository.get("/api/repos/workflow-runs/job", { job: run.job("gate").id });
    expect([run.title, job.outputs]).toEqual(["[] 1.10", { note: "", version: "2.50" }]);
  });

  test("a field for several names completes the last one", async () => {
    for (const name of ["bug", "docs"]) await repository.post("/api/repos/labels", { name });
    await tab.goto("/acme/shop/issues/new");
    await tab.getByLabel("Labels").fill("bug, do");
    await tab.locator('#suggestions option[value="bug, docs"]:only-child').waitFor({ state: "attached" });
    expect(await tab.getByLabel("Labels").evaluate((field) => field.list.id)).toBe("suggestions");
  });

  test("recovery codes are in view, and can be copied where there is no clipboard API, as on plain http", async () => {
    const own = await openTab(browser, instance.user("careful"), { viewport: { width: 390, height: 600 } });
    await own.addInitScript(() => delete Navigator.prototype.clipboard);
    await own.goto("/settings");
    const [page] = await Promise.all([
      own.waitForResponse((each) => each.ok() && each.url().includes("/settings")),
      press("Set it up", own),
    ]);
    expect(page.headers()["cache-control"]).toBe("no-store");
    const secret = await own.locator("#second-factor .code").textContent();
    await own.getByLabel("The code that the app shows").fill(new TOTP({ secret }).generate());
    await press("Turn it on", own);

    const codes = own.locator(".notice .code");
    expect((await codes.boundingBox()).y).toBeWithin(0, 400);
    await own.getByRole("button", { name: "Copy" }).click();
    await own.getByLabel("Address").press("ControlOrMeta+v");
    const words = (text) => text.replace(/\s/g, "");
    expect(words(await own.getByLabel("Address").inputValue())).toBe(words(await codes.textContent()));
  });
});
