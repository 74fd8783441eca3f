// What a live page's stream carries, and to whom.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { endAllSessions } from "../../src/accounts/sessions.ts";
import { applyDelta, deltaBetween } from "../../src/common/html-delta.ts";
import { LiveReader, numberedLines, ScriptedJob, sessionCookie } from "../support/live.ts";
import { holds, textOf } from "../support/properties.ts";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";
import { Visitor } from "../support/visitor.ts";

const shared = sharedInstance();

async function runningJob(jobs = { build: job() }) {
  const { instance, repository, runner } = await scene(shared);
  await repository.start(workflow(jobs));
  const build = await ScriptedJob.claim(runner);
  await build.step(1, "running");
  const url = `${instance.url}${repository.path}/run/1?attempt=1&job=${build.id}`;
  const watch = async (caller, headers) => LiveReader.open(url, { cookie: await sessionCookie(caller), ...headers });
  const member = async (role) => {
    const user = instance.user(instance.uniqueName("member"));
    await repository.post("/api/repos/collaborators", { user: user.name, role });
    return user;
  };
  return { instance, repository, runner, build, url, watch, member };
}

test("a delta gives the new text, whatever the old one was", () => {
  const html = textOf(["<li>", '<a href="/a/long/enough/address">', "</li>", "<", "a", "é", "😀", "<div class=x>"], 40);
  holds(fc.property(html, html, (before, after) => applyDelta(before, deltaBetween(before, after)) === after));
});

test("100 new lines cost under 50 KB uncompressed, however long the log is, and do not resend the page", async () => {
  const { instance, build, watch } = await runningJob();
  await build.print(1, numberedLines(1, 20_000));
  using reader = await watch(instance.admin);
  expect([reader.response.headers.get("content-encoding"), reader.page.includes("line 20000")]).toEqual([
    "gzip",
    false,
  ]);
  const before = reader.updates.length;
  for (let line = 1; line <= 100; line++) await build.print(1, `${"compiling ".repeat(8)}${line}.`);
  await reader.sees("compiling 100.");
  expect(reader.lines.match(/class="line /g)).toHaveLength(100);
  expect(JSON.stringify(reader.updates.slice(before)).length).toBeLessThan(50_000);
});

test("one job of 200 changing sends a small part of the page", async () => {
  const shards = job({ reviewos: { parallelism: 100 } });
  const { instance, runner, watch } = await runningJob({ unit: shards, browser: shards });
  using reader = await watch(instance.admin, { "accept-encoding": "identity" });
  await runner.report(await runner.claim(), "succeeded");
  await reader.sees("state-icon succeeded");
  // The rest is the time that each job has waited, which the timeline draws.
  expect(JSON.stringify(reader.updates.at(-1)).length).toBeLessThan(reader.page.length / 3);
});

test("viewers of one role share a drawing, which holds nobody's token, and another role has its own", async () => {
  const { instance, build, watch, member } = await runningJob();
  using first = await watch(await member("write"));
  using second = await watch(await member("write"));
  using reader = await watch(await member("read"));
  await build.step(2, "running");
  await Promise.all([first, second, reader].map((each) => each.sees("Step 2")));
  expect([...instance.app.liveRooms.keys()].filter((key) => key.includes(`job=${build.id}`))).toHaveLength(2);
  expect([first.page.includes("Cancel"), reader.page.includes("Cancel")]).toEqual([true, false]);
  expect(Visitor.parse(first.page).querySelector('[name="_csrf"]').value).toBe("");
});

test("the stream ends with the run, after its last lines, and the room is let go", async () => {
  const { instance, build, watch } = await runningJob();
  using reader = await watch(instance.admin);
  await build.print(1, "the last word");
  await build.finish();
  await reader.ended;
  expect([reader.lines.includes("the last word"), reader.page.includes("data-live")]).toEqual([true, false]);
  await until("no room", () => instance.app.liveRooms.size === 0);
});

test("a viewer who reconnects with the current version is not sent the page again", async () => {
  const { instance, repository } = await scene(shared);
  const url = `${instance.url}${repository.path}/runs`;
  const cookie = await sessionCookie(instance.admin);
  using first = await LiveReader.open(url, { cookie });
  using again = await LiveReader.open(url, { cookie, "last-event-id": first.version });
  using behind = await LiveReader.open(url, { cookie, "last-event-id": "other" });
  expect([again.page, behind.page]).toEqual(["", first.page]);
});

test.each([
  ["is removed", ({ repository }, user) => repository.post("/api/repos/collaborators/remove", { user: user.name })],
  [
    "is given less",
    ({ repository }, user) => repository.post("/api/repos/collaborators", { user: user.name, role: "read" }),
  ],
  [
    "is signed out",
    ({ instance }, user) => {
      endAllSessions(instance.app, user.account);
      instance.skipTime(5000);
    },
  ],
])("a viewer who %s gets nothing more, while the others carry on", async (_name, takeAway) => {
  const made = await runningJob();
  const [stays, goes] = [await made.member("write"), await made.member("write")];
  using staying = await made.watch(stays);
  using going = await made.watch(goes);
  await takeAway(made, goes);
  await made.build.print(1, "not for everybody");
  await staying.sees("not for everybody");
  await going.ended;
  expect(going.lines).toBe("");
});

test("markup stays text in the stream, and in lines that are fetched", async () => {
  const { instance, repository, build, watch } = await runningJob();
  const evil = `"'></title></main><evil onclick=x>\u2028\ndata: {}`;
  using reader = await watch(instance.admin);
  await build.step(2, "running", { name: evil.split("\n")[0], summary: evil });
  await build.print(2, ["group", evil], `\u001b[38;2;1;2;3"><evil>m${evil}`, ["image", evil], ["error", `${evil} end`]);
  await Promise.all([reader.sees("} end"), reader.sees("step-2")]);
  const fetched = await (await instance.admin.browse()).open(
    `${repository.path}/job/${build.id}/lines?step=2&first=1&last=8`,
  );
  for (const html of [reader.page, reader.lines, fetched.html]) {
    const document = Visitor.parse(html);
    expect(document.querySelector("evil, [onclick]")).toBeNull();
    expect(document.body.textContent).toContain("<evil onclick=x>");
  }
});

test("a page is compressed for a browser that takes it, but not one that a form answered with", async () => {
  const visitor = await shared.instance.admin.browse();
  const encodingOf = ({ headers }) => headers.get("content-encoding");
  expect(encodingOf(await visitor.open("/settings/tokens", { headers: { "accept-encoding": "gzip;q=0" } }))).toBeNull();
  expect(encodingOf(await visitor.open("/settings/tokens"))).toBe("gzip");
  const created = await visitor.press("Create the token", { name: "new", "scopes.contents": "read" });
  expect([created.status, encodingOf(created)]).toEqual([200, null]);
});
