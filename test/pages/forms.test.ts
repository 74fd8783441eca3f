import { expect, test } from "bun:test";
import { job, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();

test.each([
  ["environments", "environments", "Create the environment", "name", { wait_minutes: 5 }],
  ["branches", "branch-protection", "Protect", "branch", { required_approvals: 2 }],
])(
  "the form for a new one of the %s does not wipe the rules of one that exists",
  async (page, route, button, field, rules) => {
    const repository = await shared.instance.repository();
    await repository.post(`/api/repos/${route}`, { [field]: "live", ...rules });
    const before = await repository.get(`/api/repos/${route}`);
    const visitor = await shared.instance.admin.browse();
    await visitor.open(`${repository.path}/settings/${page}`);

    expect((await visitor.press(button, { [field]: "live " })).text).toContain("is already on this page");
    expect(await repository.get(`/api/repos/${route}`)).toEqual(before);
    expect((await visitor.press(button, { [field]: "other" })).status).toBe(200);
    expect(JSON.stringify(await repository.get(`/api/repos/${route}`))).toContain("other");
  },
);

test("the form for a new template does not replace one that exists", async () => {
  const visitor = await shared.instance.admin.browse();
  await visitor.open("/settings/templates");
  const publish = (name, key) => visitor.press("Publish", { name, text: workflow({ [key]: job() }) });
  expect([(await publish("ci", "first")).status, (await publish("CI", "second")).status]).toEqual([200, 409]);
});

test("the home page lists repositories a page at a time, and counts only those that the visitor can see", async () => {
  const owner = shared.instance.user("prolific");
  for (let number = 0; number < 33; number++) {
    await owner.post("/api/repos", { repo: `r${number}`, private: number > 30 });
  }
  const visitor = await shared.instance.anonymous.browse();
  const names = () => [...visitor.page.document.querySelectorAll("main a.title")].map((link) => link.textContent);

  await visitor.open("/");
  expect([names().length, names()[0]]).toEqual([30, "prolific/r30"]);
  await visitor.open(visitor.page.document.querySelector("[rel=next]").href);
  expect([names(), visitor.page.document.querySelector("[rel=next]")]).toEqual([["prolific/r0"], null]);
});

test("signing in from a link that is spent does not lead back to it", async () => {
  await shared.instance.user("late").post("/api/user/password", { password: "a long enough password" });
  const visitor = await shared.instance.anonymous.browse();
  const { status, document } = await visitor.open("/reset-password/spent");
  await visitor.open(document.querySelector("main a").href);
  const { path } = await visitor.press("Sign in", { name: "late", password: "a long enough password" });
  expect([status, path]).toEqual([410, "/"]);
});

test("an empty value does not blank a secret", async () => {
  const repository = await shared.instance.repository();
  await repository.post("/api/repos/secrets", { name: "KEY", value: "kept" });
  const visitor = await shared.instance.admin.browse();
  await visitor.open(`${repository.path}/settings/secrets`);
  const { status, text } = await visitor.press("Set the secret", { name: "KEY", value: "" });
  expect([status, text]).toEqual([422, expect.stringContaining("Type the secret's value")]);
});
