// One person's day at the terminal, against `reviewos serve`.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { script, workflow } from "../support/scene.ts";
import { serve } from "../support/served.ts";
import { scratchFolder, sh, until, writeFiles } from "../support/shell.ts";
import { Person } from "./terminal.ts";

const RELEASE = workflow(
  {
    pack: script('printf "\\e[32mpacking\\e[0m \\e]0;title\\a$NOTE for $REGION with ${#KEY}\\n" | tee notes.txt', {
      env: { NOTE: "${{ inputs.note }}", REGION: "${{ vars.REGION }}", KEY: "${{ secrets.KEY }}" },
      reviewos: { "artifact-paths": "notes.txt" },
    }),
    approve: { needs: "pack", reviewos: { block: { fields: [{ key: "status" }] } } },
    ship: script("echo shipping; exit ${{ needs.approve.outputs.status }}", { needs: "approve" }),
  },
  { name: "Release", on: { workflow_dispatch: { inputs: { note: {} } } } },
);

let [folder, server, ada] = [];
const git = (...args) => sh(["git", ...args], { cwd: ada.cwd, env: ada.env });

async function push(files, message) {
  await writeFiles(ada.cwd, files);
  await git("add", ...Object.keys(files));
  await git("commit", "--quiet", "--message", message);
  await git("push", "--quiet", "origin", "HEAD");
}

function waiting(number) {
  return until("the gate", async () => (await ada.reads(`ci run ${number}`)).run.state === "waiting");
}

beforeAll(async () => {
  folder = await scratchFolder();
  server = await serve(folder.path, ["--runner"]);
  await server.admin("create-user", "ada");
  ada = new Person(folder.path);
  await ada.runs(`login ${server.url}`, { input: await server.admin("create-token", "ada", "--all-scopes") });
  await ada.runs("repo create shop --description Shoes");
  await ada.runs("repo clone ada/shop");
  ada = ada.in(join(folder.path, "shop"));
  await git("switch", "--quiet", "--create", "main");
  await push({ ".github/workflows/release.yml": RELEASE }, "Add a release");
});
afterAll(async () => {
  await server.stop();
  await folder[Symbol.asyncDispose]();
});

test("secrets come from standard input, and variables show their level", async () => {
  const typed = await ada.tries("secret set KEY hunter2");
  expect([typed.status, typed.stderr.includes("hunter2")]).toEqual([2, false]);
  await ada.runs("secret set key", { input: "two\nlines\n" });
  await ada.runs("secret set SPARE --owner ada", { input: "spare" });
  expect(await ada.runs("secret list")).toMatch(/^KEY +repository .*\nSPARE +owner /);
  await ada.runs("secret delete SPARE --owner ada");
  expect((await ada.reads("secret list")).secrets).toHaveLength(1);

  await ada.runs("variable set REGION eu");
  expect(await ada.runs("variable set REGION us --owner ada")).toContain("overridden in 1 narrower place");
  expect(await ada.runs("variable get region")).toBe("eu\n");
});

test("dispatch, watch, unblock, read the failure, and re-run", async () => {
  expect((await ada.reads(["ci", "dispatch", "release.yml", "--input", "note=a, b=c"])).run.number).toBe(1);
  const watching = ada.tries("ci watch");
  const following = ada.tries("ci logs 1 --follow");
  await waiting(1);
  expect(await ada.runs("ci run")).toContain("reviewos ci unblock 1 approve");
  await ada.runs("ci unblock 1 approve --input status=3");

  const [watched, followed] = await Promise.all([watching, following]);
  expect([watched.status, followed.status]).toEqual([1, 1]);
  expect(watched.stdout).toMatch(/✗ failed +ship.*\nTo see why: reviewos ci logs 1 --failed/);
  expect(followed.stdout).toMatch(/^packing a, b=c for eu with 9$.*^shipping$/ms);
  expect(watched.stdout + followed.stdout).not.toContain("\x1b");
  const failed = await ada.runs("ci logs --failed");
  expect([failed.includes("shipping"), failed.includes("packing")]).toEqual([true, false]);
  expect(failed).toMatch(/── Why ship failed, in the step .*\nshipping\nError: .*3\.?\n$/);
  const events = (await ada.runs("ci logs --failed --json")).trim().split("\n");
  expect(events.map((line) => JSON.parse(line)).find((event) => event.in_excerpt).text).toBe("shipping");
  expect((await ada.tries("ci logs --job shpi")).stderr).toContain('Did you mean "ship"?');

  await ada.runs("ci rerun 1 --failed");
  expect(JSON.parse((await ada.tries("ci watch 1 --json")).stdout).run).toMatchObject({ attempt: 2, state: "failed" });
});

test("colour is for a terminal without NO_COLOR, and a log can do nothing else to it", async () => {
  expect(await ada.sees("ci runs")).toContain("\x1b[31m✗ failed");
  expect(await ada.sees("ci runs", { env: { NO_COLOR: "1" } })).not.toContain("\x1b");
  expect(await ada.sees("ci logs 1 --job pack")).toContain("\x1b[32mpacking\x1b[0m a, b=c");
});

test("an artifact is downloaded, and overwrites nothing", async () => {
  expect(await ada.runs("ci artifacts 1")).toMatch(/^notes.txt +\d+ B +until/);
  expect((await ada.tries("ci download 1 --dir out")).stderr).toBe("");
  expect(readFileSync(join(ada.cwd, "out/notes.txt"), "utf8")).toContain("for eu");
  expect((await ada.tries("ci download 1 --dir out")).stderr).toContain("out/notes.txt exists");
  expect((await ada.tries("ci download 1 --name note.txt")).stderr).toContain('Did you mean "notes.txt"?');
});

test("a watched run is redrawn until it is cancelled, and the list is filtered", async () => {
  await ada.runs("ci dispatch Release");
  let shown = "";
  const screen = ada.sees("ci watch 2", { onScreen: (text) => (shown = text) });
  await waiting(2);
  await until("the run to be drawn", () => shown.includes("ship"));
  await ada.runs("ci cancel 2");
  expect((await screen).split("\x1b[J").at(-1)).toContain("cancelled");
  expect((await ada.reads("ci runs --state cancelled")).runs).toMatchObject([{ number: 2 }]);
  expect((await ada.reads("ci runs --limit 101")).runs).toHaveLength(2);
  await ada.runs("ci dispatch Release");
  await waiting(3);
  expect(await ada.runs("ci cancel 3 --job ship")).toStartWith('Asked "ship" to stop. Run 3 is waiting');
  await ada.runs("ci cancel 3");
  await ada.runs("workflow disable release.yml");
  expect(await ada.runs("workflow list")).toMatch(/^Release +disabled/);
});

test("a pull request is opened from the branch, checked out, checked and merged", async () => {
  await git("switch", "--quiet", "--create", "totals");
  await push({ "totals.js": "" }, "Round totals");
  expect(await ada.runs("pr create")).toBe(`${server.url}/ada/shop/pull/1\n`);
  expect(await ada.runs("pr list")).toMatch(/^#1 +open +Round totals +totals +ada\n$/);
  await ada.runs("pr comment --body Ready");
  await ada.runs("pr review --body Fine");
  await ada.runs("pr close");
  await ada.runs("pr reopen 1");

  await git("switch", "--quiet", "main");
  await git("branch", "--quiet", "-D", "totals");
  await ada.runs("pr checkout 1");
  expect(existsSync(join(ada.cwd, "totals.js"))).toBe(true);
  await ada.runs("pr checkout 1");

  expect((await ada.tries("pr checks")).status).toBe(1);
  await ada.runs("api POST /api/repos/checks sha=totals name=lint state=succeeded");
  expect(await ada.runs("pr checks")).toMatch(/succeeded +lint/);
  await ada.runs("pr merge --squash");
  expect(await ada.runs("pr view 1")).toMatch(/^merged +#1 Round totals\nada: totals into main\. 1 commit/);
  expect(await ada.runs("api GET /api/repos/raw ref=main path=.github/workflows/release.yml")).toBe(RELEASE);
});

test("api takes only an object as its input", async () => {
  const { status, stderr } = await ada.tries("api POST /api/repos/issues title=Crash --input -", { input: '["bug"]' });
  expect([status, stderr]).toEqual([2, expect.stringContaining("not a JSON object")]);
});

test("a template is published and applied, and a repository forked and deleted", async () => {
  await ada.runs("template publish ada .github/workflows/release.yml --name ship");
  await ada.runs("repo fork ada/shop --name copy");
  expect(await ada.runs("template list")).toBe("ship\n");
  expect(await ada.runs("template apply ship -R ada/copy")).toContain("Committed .github/workflows/ship.yml");
  expect(await ada.runs("repo list")).toMatch(/ada\/copy +private, fork of ada\/shop/);
  expect((await ada.tries("repo delete ada/copy")).status).toBe(2);
  await ada.runs("repo delete ada/copy --yes");
  expect(await ada.runs("repo list ada")).toMatch(/^ada\/shop +private +Shoes\n$/);
});
