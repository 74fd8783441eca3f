import { expect, test } from "bun:test";
import { join } from "node:path";
import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { findAccount } from "../../src/accounts/accounts.ts";
import { pageOfAudit } from "../../src/accounts/audit.ts";
import { MOST_ENTRIES_AN_HOUR, MOST_ENTRIES_KEPT, recordFailedSignIn } from "../../src/accounts/failed-sign-ins.ts";
import { HOUR } from "../../src/common/time.ts";
import { OPERATIONS } from "../../src/operations/all.ts";
import { changeFleet } from "../../src/operations/fleet/all.ts";
import { jsonSchemaOf } from "../../src/server/api/json-schema.ts";
import { openApp } from "../../src/store/app.ts";
import { restoreBackup } from "../../src/upkeep/restore.ts";
import { AuditSentence } from "../../views/audit/sentence.tsx";
import { FLEET_CHANGES, SENTENCES } from "../../views/audit/sentences.ts";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";
import { PROJECT, scratchFolder } from "../support/shell.ts";
import { Visitor } from "../support/visitor.ts";

const shared = sharedInstance();
const AUDITED = Object.values(OPERATIONS)
  .flatMap(Object.values)
  .filter(({ audit }) => audit);
const sentencesOn = ({ document }) => [...document.querySelectorAll(".sentence")].map((each) => each.textContent);
const say = (entry) => Visitor.parse(renderToString(h(AuditSentence, { entry }))).body.textContent;

test("every verb has a sentence, and no sentence is left over", async () => {
  const source = (path) => Bun.file(join(PROJECT, "src", path)).text();
  const all = (await Promise.all([...new Bun.Glob("**/*.{ts,tsx}").scanSync(join(PROJECT, "src"))].map(source))).join(
    "",
  );
  const direct = all.matchAll(/(?:\baudit(?:As|Deed)?\([^"\n]*|recordAudit\(app, \{ verb: )"(\w+\.\w+)"/g);
  const commands = (await source("cli/admin.ts")).matchAll(/^ {2}command\("([\w-]+)/gm);
  const verbs = [
    ...AUDITED.map(({ audit }) => audit),
    ...direct.map(([, verb]) => verb),
    ...commands.map(([, name]) => `admin.${name}`),
  ];
  expect(Object.keys(SENTENCES).sort()).toEqual([...new Set(verbs)].sort());
  const changes = changeFleet.input.options.flatMap(
    ({ entries: { operation } }) => operation.options ?? operation.literal,
  );
  expect(Object.keys(FLEET_CHANGES).sort()).toEqual(changes.sort());
});

test("each sentence needs no more than its operation's input", () => {
  const fieldsOf = (schema) => {
    const parts = schema.allOf ?? schema.anyOf ?? schema.oneOf ?? [];
    return [...Object.keys(schema.properties ?? {}), ...parts.flatMap(fieldsOf)];
  };
  const entries = AUDITED.flatMap(({ audit: verb, input }) => {
    const detail = Object.fromEntries(fieldsOf(jsonSchemaOf(input)).map((field) => [field, "x"]));
    const details = detail.operation
      ? Object.keys(FLEET_CHANGES).map((operation) => ({ ...detail, operation }))
      : [detail];
    return details.map((each) => ({ verb, detail: each, actor: "ada", repository: detail.repo ? "a/b" : null }));
  });
  expect(entries.map(say).filter((sentence) => /not recorded|[[\]{}]|undefined/.test(sentence))).toEqual([]);
});

test("it says who approved which deploy to where, with links that follow a rename and end with the repository", async () => {
  const { instance, repository } = await scene(shared);
  const reviewer = repository.as(instance.user("ada"));
  const name = "<i>{run}</i> [ship]";
  await repository.post("/api/repos/collaborators", { user: "ada", role: "write" });
  await repository.post("/api/repos/environments", { name: "production", reviewers: ["ada"] });
  await repository.start(workflow({ deploy: job({ name, environment: "production" }) }));
  const { sha, jobs } = await repository.run(1);
  await reviewer.post("/api/repos/workflow-runs/approve", { number: 1, job: jobs[0].id });
  await repository.post("/api/repos/issues", { title: "Slow" });
  await repository.post("/api/repos/rename", { name: "renamed" });

  const visitor = await instance.admin.browse();
  const approval = `ada approved the deployment of ${name} at ${sha.slice(0, 7)} to production in run 1`;
  const page = await visitor.open("/acme/renamed/settings/audit");
  expect(sentencesOn(page).slice(0, 3)).toEqual([
    `acme renamed acme/${repository.name} to renamed.`,
    "acme opened an issue, #1, titled Slow.",
    `${approval}.`,
  ]);
  const links = new Set([...page.document.querySelectorAll(".sentence a")].map((link) => link.getAttribute("href")));
  expect([...links]).toEqual(expect.arrayContaining(["/ada", "/acme/renamed/run/1", `/acme/renamed/commit/${sha}`]));
  for (const link of links) expect([link, (await visitor.open(link)).status]).toEqual([link, 200]);

  await repository.post("/api/repos/delete", { confirm: "acme/renamed" });
  const after = await visitor.open("/instance/audit?verb=gate");
  expect(sentencesOn(after)).toEqual([`${approval} in acme/${repository.name}.`]);
  expect(after.document.querySelectorAll(".sentence a")).toHaveLength(1);
});

test("an organisation's log has its own affairs, for its owners alone", async () => {
  const { instance } = shared;
  const [owner, member, outsider] = ["olga", "max", "otto"].map((name) => instance.user(name));
  const organisation = "guild";
  await owner.post("/api/organisations", { organisation });
  await owner.post("/api/organisations/invitations", { organisation, user: "max" });
  await member.post("/api/user/invitations/answer", { organisation, accept: true });
  await owner.post("/api/secrets", { owner: organisation, name: "KEY", value: "hunter2" });
  await owner.post("/api/repos", { owner: organisation, repo: "tools" });
  await owner.post("/api/repos/delete", { owner: organisation, repo: "tools", confirm: "guild/tools" });
  await owner.post("/api/repos", { repo: "diary" });
  await owner.post("/api/repos/forks", { owner: "olga", repo: "diary", into: organisation });
  await owner.post("/api/repos/issues", { owner: organisation, repo: "diary", title: "Private" });

  expect(sentencesOn(await (await owner.browse()).open("/organisations/guild/audit"))).toEqual([
    "olga deleted the repository guild/tools.",
    "olga created the repository guild/tools.",
    "olga set the secret KEY of guild.",
    "max accepted an invitation to guild.",
    "olga invited max to guild with the role member.",
    "olga created the organisation guild.",
  ]);
  await expect(member.get("/api/organisations/audit", { organisation })).rejects.toThrow("403");
  await expect(outsider.get("/api/organisations/audit", { organisation })).rejects.toThrow("404");
  const asMember = await member.browse();
  for (const path of ["/guild", "/organisations/guild/members"]) {
    expect((await asMember.open(path)).text).not.toContain("Audit log");
  }
});

test("failed sign-ins are counted, with neither the password nor a name that is nobody's", async () => {
  const { instance } = shared;
  const stranger = new Visitor(instance.url);
  for (const name of ["ACME", "acme", "typed-in-the-wrong-field"]) {
    await stranger.open("/sign-in");
    await stranger.press("Sign in", { name, password: "a-near-miss" });
  }
  const page = await (await instance.admin.browse()).open("/instance/audit?verb=user.sign_in_failed");
  expect(sentencesOn(page)).toEqual([
    "Somebody failed to sign in with a name that no user has, from 127.0.0.1.",
    "Somebody failed to sign in as acme, with a wrong password, from 127.0.0.1, 2 times.",
  ]);
  expect(JSON.stringify(instance.app.db.all("SELECT * FROM audit_log"))).not.toMatch(/near-miss|wrong-field/);
});

test("a flood of failed sign-ins is bounded, and pushes out nothing else", () => {
  const { instance } = shared;
  const { app } = instance;
  const counts = () => {
    const sql = `SELECT sum(verb = 'user.sign_in_failed') AS failed, sum(verb != 'user.sign_in_failed') AS others,
                        sum(detail ->> '$.tries') AS tries FROM audit_log`;
    return app.db.get(sql);
  };
  const before = counts();
  const user = findAccount(app.db, "acme");
  app.db.transaction(() => {
    for (let host = 0; host < 300; host++) recordFailedSignIn(app, { reason: "password", user, address: `::${host}` });
  });
  expect(counts()).toEqual({ ...before, failed: MOST_ENTRIES_AN_HOUR + 1, tries: before.tries + 300 });

  app.db.run(
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${MOST_ENTRIES_KEPT})
     INSERT INTO audit_log (verb, actor, detail, createdAt) SELECT 'user.sign_in_failed', '', '{}', $old FROM n`,
    { old: app.now() - 2 * HOUR },
  );
  recordFailedSignIn(app, { reason: "disabled", user });
  expect(counts()).toMatchObject({ failed: MOST_ENTRIES_KEPT, others: before.others });
});

test("the entries of a format-1 folder read as sentences, and belong to their owners", async () => {
  await using folder = await scratchFolder();
  const [backup, data] = [join(folder.path, "data.tar"), join(folder.path, "data")];
  const kept = await Bun.file(join(PROJECT, "fixtures/releases/0.1.0/data.tar.zst")).bytes();
  await Bun.write(backup, Bun.zstdDecompressSync(kept));
  await restoreBackup(backup, data);
  using db = openApp(data).db;

  const { rows } = pageOfAudit(db, {}, { limit: 1000 });
  expect(rows.filter((row) => row.repository)).not.toEqual([]);
  expect(rows.map(say).filter((sentence) => /not recorded|made a change/.test(sentence))).toEqual([]);
  for (const { repository, ownerId } of rows.filter((row) => row.repository)) {
    expect(ownerId).toBe(findAccount(db, repository.split("/")[0]).id);
  }
});
