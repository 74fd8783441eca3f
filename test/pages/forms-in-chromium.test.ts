import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { launchChromium, openTab } from "../support/chromium.ts";
import { Instance } from "../support/instance.ts";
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
});
