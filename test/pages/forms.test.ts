import { expect, test } from "bun:test";
import { job, sharedInstance, workflow } from "../support/scene.ts";
import { PROJECT, until } from "../support/shell.ts";

const shared = sharedInstance({ runner_binaries: "none" });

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

test("a secret is replaced only by its own form, and not by adding its name again", async () => {
  const repository = await shared.instance.repository();
  await repository.post("/api/repos/secrets", { name: "KEY", value: "kept" });
  const visitor = await shared.instance.admin.browse();
  await visitor.open(`${repository.path}/settings/secrets`);
  expect((await visitor.press("Set the secret", { name: "key", value: "slip" })).status).toBe(409);
  expect((await visitor.press("Replace the secret", { value: "newer" })).status).toBe(200);
});

async function editors(count) {
  const repository = await shared.instance.repository();
  await repository.post("/api/repos/issues", { title: "Plan", body: "Old" });
  const visitors = await Promise.all(Array.from({ length: count }, () => shared.instance.admin.browse()));
  for (const visitor of visitors) await visitor.open(`${repository.path}/issues/1`);
  return { repository, visitors };
}

test("of edits that arrive together, one is saved and the others are refused", async () => {
  const { repository, visitors } = await editors(6);
  const pages = await Promise.all(visitors.map((each, index) => each.press("Save", { body: `By ${index}` })));
  const statuses = pages.map(({ status }) => status);
  expect(statuses.toSorted()).toEqual([200, 409, 409, 409, 409, 409]);
  expect((await repository.get("/api/repos/issues/show", { number: 1 })).issue.body).toBe(
    `By ${statuses.indexOf(200)}`,
  );
});

test("a change to what a form does not edit is no conflict", async () => {
  const { repository, visitors } = await editors(1);
  await repository.post("/api/repos/issues/update", { number: 1, labels: ["bug"], state: "closed", comment: "Done" });
  expect((await visitors[0].press("Save", { body: "New" })).status).toBe(200);
});

test("a refusal for another reason also shows the newer edit, since its form comes back with the newer version", async () => {
  const { repository, visitors } = await editors(1);
  await repository.post("/api/repos/issues/update", { number: 1, body: "Theirs" });
  const { status, document } = await visitors[0].press("Save", { title: "a\0b", body: "Mine" });
  const shown = [".field-error", ".newer-value .code"].map((selector) => document.querySelector(selector).textContent);
  expect([status, ...shown]).toEqual([422, '"Title" must not hold a NUL character.', "Theirs"]);
});

test("saving something that has been deleted does not bring it back, and shows what was typed", async () => {
  const repository = await shared.instance.repository();
  await repository.post("/api/repos/environments", { name: "live" });
  const visitor = await shared.instance.admin.browse();
  await visitor.open(`${repository.path}/settings/environments`);
  await repository.post("/api/repos/environments/delete", { name: "live" });
  const { status, document } = await visitor.press("Save", { branches: "hotfix/*" });
  expect([status, document.querySelector(".unsent").textContent]).toEqual([409, expect.stringContaining("hotfix/*")]);
  expect((await repository.get("/api/repos/environments")).environments).toEqual([]);
});

test("filtering the issues keeps their order", async () => {
  const { repository, visitors } = await editors(1);
  await visitors[0].open(`${repository.path}/issues?sort=updated&direction=asc`);
  expect((await visitors[0].press("Filter", { q: "Plan" })).path).toMatch(/direction=asc.*q=Plan.*sort=updated/);
});

test("without script, a branch with other inputs shows them before a run starts", async () => {
  const repository = await shared.instance.repository();
  const file = (inputs) => ({
    ".github/workflows/ci.yml": workflow({ a: job() }, { on: { workflow_dispatch: { inputs } } }),
  });
  await repository.push(file({ note: {}, target: { default: "test" } }));
  await repository.push(file({ note: {}, target: { default: "live" } }), { ref: "refs/heads/next" });
  const visitor = await shared.instance.admin.browse();
  await visitor.open(`${repository.path}/workflows`);
  const { document } = await visitor.press("Start the run", { ref: "next", "inputs.note": "mine" });
  const values = [...document.querySelectorAll(".dispatch-inputs [type=text]")].map(({ value }) => value);
  expect([values, await repository.runs()]).toEqual([["mine", "live"], []]);
  await visitor.press("Start the run");
  expect(await repository.runs()).toMatchObject([{ ref: "refs/heads/next" }]);
});

test("suggestions are few, and name nobody whom the visitor could not find otherwise", async () => {
  const { instance } = shared;
  const [boss, colleague, outsider] = ["boss", "colleague", "outsider"].map((name) => instance.user(`s-${name}`));
  instance.user("s-helper");
  const organisation = "firm";
  await boss.post("/api/organisations", { organisation });
  await boss.post("/api/organisations/invitations", { organisation, user: colleague.name });
  await colleague.post("/api/user/invitations/answer", { organisation, accept: true });
  await boss.post("/api/organisations/teams", { organisation, team: "s-team" });
  const repository = await boss.repository({ owner: organisation, isPrivate: false });
  await repository.post("/api/repos/collaborators", { user: "s-helper", role: "read" });
  await repository.post("/api/repos/issues", { title: "Many", labels: Array.from({ length: 50 }, (_, n) => `s-${n}`) });

  const ask = async (caller, kind, q = "s-") => {
    const path = kind ? `${repository.path}/suggestions/${kind}` : "/settings/suggestions";
    return JSON.parse((await (await caller.browse()).open(`${path}?q=${q}`)).html);
  };
  const all = (caller) => Promise.all(["people", "teams", ""].map((kind) => ask(caller, kind)));
  expect(await all(boss)).toEqual([["s-boss", "s-colleague", "s-helper"], ["s-team"], ["s-boss", "s-colleague"]]);
  expect(await all(outsider)).toEqual([["s-boss", "s-outsider"], [], ["s-outsider"]]);
  expect([await ask(outsider, "", "s-helper"), await ask(outsider, "labels")]).toMatchObject([
    ["s-helper"],
    { length: 20 },
  ]);
});

test("a server with no binary to hand out shows a command that starts a runner from the source", async () => {
  const { instance } = shared;
  const visitor = await instance.admin.browse();
  await visitor.open("/instance/fleet");
  const { document } = await visitor.press("Create the runner", { runner: "pasted" });
  const options = `--isolation host --labels unused --work ${instance.root}/work --tool-cache ${instance.root}/tools`;
  const command = `${document.querySelector(".notice .code").textContent} ${options}`;
  const shell = Bun.spawn(["sh", "-c", command], { cwd: PROJECT, detached: true, stdout: "ignore" });
  try {
    const state = async () => (await instance.admin.get("/api/instance/fleet")).runners[0].lifecycle;
    await until(
      () => "the runner to connect",
      async () => (await state()) === "idle",
    );
  } finally {
    process.kill(-shell.pid, "SIGKILL");
  }
});
