// A request that is refused has written nothing, however far it got and whoever sent it.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../support/project.ts";
import { callersOf } from "./callers.ts";
import { allows } from "./rules.ts";
import { describeAnswer, inputOf, World } from "./world.ts";

/** Guesses are counted whatever becomes of them, a blob that nothing names is collected, and pings go out by themselves. */
const UNWATCHED_TABLES = ["tries", "blobs", "webhook_deliveries", "sqlite_sequence"];
/** Each passes a schema, or most of them, and then names nothing. */
const BAD_VALUES = ["", "no-such-thing", 999_999];

let world, callers;
beforeAll(async () => {
  world = await World.create();
  callers = callersOf(world).filter(({ isPinned, scopes }) => !isPinned && !scopes);
  await world.save();
});
afterAll(() => world.stop());

let lastRead = {};

/** Every table's rows. They are read again only once SQLite has counted a change. */
function tables() {
  const { db } = world.instance.app;
  const [changes] = db.column("SELECT total_changes()");
  if (lastRead.db === db && lastRead.changes === changes) return lastRead.rows;
  const rows = db
    .column("SELECT name FROM sqlite_schema WHERE type = 'table'")
    .filter((name) => !UNWATCHED_TABLES.includes(name))
    .map((name) => [name, JSON.stringify(db.all(`SELECT * FROM ${name}`))]);
  lastRead = { db, changes, rows };
  return rows;
}

/** The refs and default branches that git has. */
function refs() {
  const folder = join(world.instance.app.folder, "repositories");
  const files = readdirSync(folder).flatMap((name) => {
    const loose = readdirSync(join(folder, name, "refs"), { recursive: true, withFileTypes: true });
    const paths = loose.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    return [...paths, ...["HEAD", "packed-refs"].map((file) => join(folder, name, file)).filter(existsSync)];
  });
  return JSON.stringify(files.sort().map((path) => [path, readFileSync(path, "utf8")]));
}

function stored() {
  return new Map([...tables(), ["git's refs", refs()]]);
}

/** Returns the request's outcome, and the names of what it changed. */
async function watch(request) {
  await world.instance.quiet();
  const before = stored();
  const answer = await request();
  await world.instance.quiet();
  return { answer, changed: [...stored()].flatMap(([name, content]) => (before.get(name) === content ? [] : name)) };
}

test.each(["api", "github"])(
  "through the %s door, one bad field or a repeat changes nothing",
  async (door) => {
    let refusals = 0;
    const faults = await world.walk(door, async (rule) => {
      if (rule.method === "GET") return [];
      const caller = callers.findLast((each) => allows(rule, each));
      const usual = world.fieldsFor(rule);
      const names = new Set([...Object.keys(usual), ...Object.keys(inputOf(rule)?.properties ?? {})]);
      const spoilt = [...names].flatMap((name) => BAD_VALUES.map((value) => ({ [name]: value })));
      const found = [];
      for (const change of [...spoilt, {}, {}]) {
        const { answer, changed } = await watch(() => world.send(rule, caller ?? {}, { ...usual, ...change }));
        if (answer.status < 400) continue;
        refusals++;
        if (changed.length > 0)
          found.push(`${rule.route} ${JSON.stringify(change)} changed ${changed}: ${describeAnswer(answer)}`);
      }
      return found;
    });
    expect(faults).toEqual([]);
    expect(refusals).toBeGreaterThan(100);
  },
  600_000,
);

test("a request whose first fields are good and whose last is refused changes nothing", async () => {
  const project = await Project.create(world.instance);
  await project.git("push", "--quiet", project.remote, "HEAD:refs/heads/release");
  await project.merge(await project.propose("merged", { "a.txt": "a\n" }));
  const closed = await project.propose("closed", { "b.txt": "b\n" });
  await project.post("/api/repos/issues/update", { number: closed.number, state: "closed" });
  await project.change("closed", { "b.txt": "more\n" });
  const open = await project.propose("open", { "c.txt": "c\n" });
  const github = (method, path, body) => project.caller.send(method, `/api/v3/repos${project.path}${path}`, body);
  const annotations = [{ path: "c.txt", start_line: 1, end_line: 1, annotation_level: "notice", message: "Note" }];

  for (const request of [
    () => project.post("/api/repos/issues/update", { number: 1, title: "Changed", state: "open" }),
    () => project.post("/api/repos/issues/update", { number: 2, state: "open", assignees: ["stranger"] }),
    () => project.post("/api/repos/pulls/update", { number: 3, title: "Changed", base: "missing" }),
    () => github("PATCH", "/pulls/3", { base: "release", title: "" }),
    () =>
      github("POST", "/check-runs", {
        head_sha: open.head_sha,
        name: "lint",
        details_url: "x",
        output: { annotations },
      }),
  ]) {
    const { answer, changed } = await watch(() => request().catch((error) => error.message));
    expect([answer, changed]).toEqual([expect.stringMatching(/^4\d\d /), []]);
  }
});
