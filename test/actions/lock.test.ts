// The lock file, and exact tags where there is none.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import { stringify } from "yaml";
import { HOUR } from "../../src/common/time.ts";
import { ActionLock, formatActionLock, LOCK_PATH } from "../../src/workflow/action-lock.ts";
import { Instance } from "../support/instance.ts";
import { holds } from "../support/properties.ts";
import { reviewos } from "../support/served.ts";
import { scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { composite, Upstream, workflowUsing } from "../support/upstream.ts";

const CI = ".github/workflows/ci.yml";

let instance;
let upstream;
beforeAll(async () => {
  upstream = await Upstream.create();
  instance = await Instance.start(upstream.settings);
  instance.startRunner();
});
afterAll(() => Promise.all([instance.stop(), upstream[Symbol.asyncDispose]()]));

const says = (text) => composite(`{ run: 'echo "said ${text}"', shell: bash }`);
const said = ({ logs }) => [...logs.matchAll(/^said (.*)/gm)].map(([, text]) => text).join();
const inUpstream = (name, ...words) => sh(["git", ...words], { cwd: join(upstream.path, name) });
const newName = () => instance.uniqueName("tools/action");
const hostFlags = () => [
  "--actions-host",
  "actions.example",
  `--actions-origin=actions.example=file://${upstream.path}`,
];
const entry = (key, sha, more) => ({ ref: key.split("@")[1], commit: `sha1-${sha}`, owner_id: 7, repo_id: 8, ...more });

/** `pins` is each key's commit. All are listed for ci.yml. */
function lockFile(pins, listed = Object.keys(pins)) {
  const dependencies = Object.fromEntries(Object.entries(pins).map(([key, sha]) => [key, entry(key, sha)]));
  return { [LOCK_PATH]: stringify({ version: "v0.0.2", workflows: { [CI]: listed }, dependencies }) };
}

/** An action whose own action has since been released again. */
async function publishPair() {
  const [inner, outer] = [newName(), newName()];
  const innerSha = await upstream.publish(inner, says("first"));
  const outerSha = await upstream.publish(outer, composite(`{ uses: ${inner}@v1 }`));
  return { inner, outer, pins: { [`${outer}@v1`]: outerSha, [`${inner}@v1`]: innerSha } };
}

describe("a run", () => {
  test("of a listed workflow gets the locked commits, nested ones too, and another gets the newest", async () => {
    const { inner, outer, pins } = await publishPair();
    await upstream.publish(inner, says("second"));
    const repository = await instance.repository();
    const sha = await repository.push({
      [CI]: workflowUsing(`${outer}@v1`),
      ".github/workflows/other.yml": workflowUsing(`${outer}@v1`),
      ...lockFile(pins),
    });
    const outcomes = {};
    for (const { number } of await repository.runs({ sha })) {
      const run = await repository.reaches(number);
      const logs = await repository.logs(run);
      outcomes[said({ logs })] = logs.includes(`${inner}@v1 is commit ${pins[`${inner}@v1`]} (as locked)`);
    }
    expect(outcomes).toEqual({ first: true, second: false });
  });

  test("keeps its locked commit once the host's history has been rewritten", async () => {
    const name = newName();
    const files = lockFile({ [`${name}@v1`]: await upstream.publish(name, says("first")) });
    const repository = await instance.repository();
    expect(said(await repository.finish(workflowUsing(`${name}@v1`), files))).toBe("first");
    await inUpstream(name, "commit", "--amend", "--message", "Rewritten");
    await inUpstream(name, "tag", "--force", "v1");
    await instance.passTime(HOUR);
    expect((await repository.finish(workflowUsing(`${name}@v1`), { again: "" })).logs).toContain("(as locked)");
  });

  test("fails before any job if an action is not listed, and at the job if a nested one is not", async () => {
    const { inner, outer, pins } = await publishPair();
    const repository = await instance.repository();
    const direct = await repository.finish(workflowUsing(`${outer}@main`), lockFile(pins));
    expect([direct.state, direct.jobs]).toEqual(["failed", []]);
    expect(direct.reason).toMatch(new RegExp(`actions.lock:3:3: .* uses ${outer}@main.*reviewos actions lock`, "s"));

    const nested = await repository.finish(workflowUsing(`${outer}@v1`), lockFile(pins, [`${outer}@v1`]));
    expect(nested.jobs[0].reason).toMatch(new RegExp(`actions.lock:3: .* needs ${inner}@v1.*reviewos actions lock`));
  });

  test("refuses a commit that can be fetched but is on no branch or tag, even if the mirror holds it", async () => {
    const name = newName();
    await upstream.publish(name, says("genuine"));
    await inUpstream(name, "checkout", "--quiet", "--detach");
    await writeFiles(join(upstream.path, name), says("impostor"));
    await inUpstream(name, "commit", "--all", "--message", "From a fork");
    const impostor = await inUpstream(name, "rev-parse", "HEAD");
    await inUpstream(name, "update-ref", "refs/pull/1/head", impostor);
    await inUpstream(name, "checkout", "--quiet", "main");

    const repository = await instance.repository();
    expect(said(await repository.finish(workflowUsing(`${name}@${impostor}`)))).toBe("impostor");
    for (const sha of [impostor, "1".repeat(40)]) {
      const run = await repository.finish(workflowUsing(`${name}@v1`), lockFile({ [`${name}@v1`]: sha }));
      expect([run.state, said(run)]).toEqual(["failed", ""]);
      expect(run.jobs[0].reason).toContain(
        `actions.lock:8: ${name}@v1 is locked to ${sha}, which is on no branch or tag`,
      );
    }
  });

  test("fails if the file does not parse", async () => {
    const run = await (await instance.repository()).finish(workflowUsing("./own"), { [LOCK_PATH]: "version: [\n" });
    expect([run.state, run.reason]).toEqual(["failed", expect.stringMatching(/actions.lock:\d+:\d+: /)]);
  });

  test("locks an action and a called workflow of this instance", async () => {
    const shared = await instance.repository();
    const called = (text) => ({
      ...says(`action ${text}`),
      ".github/workflows/called.yml": `on: workflow_call\njobs: { a: { runs-on: ubuntu-latest, steps: [{ run: echo said called ${text} }, { uses: "${shared.path.slice(1)}@main" }] } }`,
    });
    const first = await shared.push(called("first"));
    await shared.push(called("second"));
    const name = shared.path.slice(1);
    const text = `on: push\njobs: { call: { uses: ${name}/.github/workflows/called.yml@main } }`;
    const run = await (await instance.repository()).finish(text, lockFile({ [`${name}@main`]: first }));
    expect(said(run), run.logs).toBe("called first,action first");
  });
});

describe("an exact tag", () => {
  const release = async (name, text, ...flags) => {
    const sha = await upstream.publish(name, says(text));
    await inUpstream(name, "tag", "--force", ...flags, "v1.2.3");
    return sha;
  };
  const noticesOf = async (name) => {
    await instance.quiet();
    const { notifications } = await instance.admin.get("/api/notifications");
    return notifications.filter(({ title }) => title.includes(`${name}@`)).length;
  };

  test("stays where it was first seen until an administrator accepts its move, while v1 floats", async () => {
    const name = newName();
    const repository = await instance.user(instance.uniqueName("member")).repository();
    const run = (ref) => repository.finish(workflowUsing(`${name}@${ref}`), { again: crypto.randomUUID() });
    await release(name, "first", "--annotate", "--message", "Release");
    // No run has used it yet: it is enough that the mirror has had it.
    expect(said(await run("v1"))).toBe("first");
    const second = await release(name, "second");

    const kept = await run("v1.2.3");
    expect([said(kept), said(await run("refs/tags/v1.2.3")), said(await run("v1"))]).toEqual([
      "first",
      "first",
      "second",
    ]);
    expect(kept.logs).toContain(`the tag has moved to ${second}`);
    expect(await noticesOf(name)).toBe(1);

    const move = { name: `actions.example/${name}`, tag: "v1.2.3" };
    const accept = (caller, moved_to) => caller.post("/api/instance/actions/accept-tag", { ...move, moved_to });
    await expect(accept(repository.caller, second)).rejects.toThrow(/^40[34]/);
    await expect(accept(instance.admin, "1".repeat(40))).rejects.toThrow(`is now at ${second}`);
    const browser = await instance.admin.browse();
    await browser.open("/instance/actions");
    await browser.press("Accept the move");
    const accepted = await run("v1.2.3");
    expect([said(accepted), accepted.logs.includes("has moved")]).toEqual(["second", false]);
  });

  test("that moves between runs is reported by the hourly refresh, and one that is deleted goes on working", async () => {
    const name = newName();
    const repository = await instance.repository();
    const first = await release(name, "first");
    await repository.finish(workflowUsing(`${name}@v1.2.3`));
    await release(name, "second");
    await instance.passTime(HOUR);
    expect(await noticesOf(name)).toBe(1);

    await inUpstream(name, "tag", "--force", "v1.2.3", first);
    await instance.passTime(HOUR);
    expect((await instance.admin.get("/api/instance/actions")).moved_tags).toEqual([]);
    await inUpstream(name, "tag", "--delete", "v1.2.3");
    const run = await repository.finish(workflowUsing(`${name}@v1.2.3`), { again: "" });
    expect([said(run), run.logs]).toEqual(["first", expect.stringContaining("the tag is gone from actions.example")]);
  });
});

describe("reviewos actions lock", () => {
  const lockIn = (cwd, ...words) => reviewos(["actions", "lock", ...hostFlags(), ...words], { cwd });
  const readLock = async (cwd) => new ActionLock(await Bun.file(join(cwd, LOCK_PATH)).text());

  test("writes what a run needs, keeps it until told to update, and drops what is no longer used", async () => {
    const { inner, outer, pins } = await publishPair();
    const repository = await instance.repository();
    const cwd = repository.tree;
    await writeFiles(cwd, {
      [CI]: workflowUsing(`${outer}@v1`),
      ".github/workflows/old.yml": workflowUsing(`${inner}@main`, "issues"),
    });
    expect((await lockIn(cwd)).stdout).toContain("has 3 actions for 2 workflows");
    expect((await readLock(cwd)).entries.get(`${outer}@v1`)).toMatchObject({
      sha: pins[`${outer}@v1`],
      uses: [`${inner}@v1`],
    });

    const second = await upstream.publish(inner, says("second"));
    await writeFiles(cwd, { ".github/workflows/old.yml": null });
    expect((await lockIn(cwd, CI)).stdout).toStartWith(`${LOCK_PATH} has 3 actions`);
    expect((await lockIn(cwd)).stdout).toStartWith(`Removed ${inner}@main\n${LOCK_PATH} has 2 actions`);
    expect(said(await repository.finish(workflowUsing(`${outer}@v1`)))).toBe("first");

    expect((await lockIn(cwd, "--update", "tools/absent")).status).toBe(2);
    expect((await lockIn(cwd, "--update", inner)).stdout).toContain(`from ${pins[`${inner}@v1`]} to ${second}`);
    expect(said(await repository.finish(workflowUsing(`${outer}@v1`)))).toBe("second");
  });

  test("takes the owner's own actions, and their ids, from the instance", async () => {
    const action = await instance.repository();
    const sha = await action.push(says("own"));
    const repository = await instance.repository();
    await repository.git("remote", "add", "origin", repository.remote);
    await writeFiles(repository.tree, { [CI]: workflowUsing(`${action.path.slice(1)}@main`) });
    const { stderr } = await lockIn(repository.tree);
    const { id } = await instance.admin.get(`/api/v3/repos${action.path}`);
    expect([...(await readLock(repository.tree)).entries.values()], stderr).toMatchObject([{ sha, repo_id: id }]);
  });

  test("validate reports a workflow that has outgrown it", async () => {
    await using folder = await scratchFolder();
    await writeFiles(folder.path, {
      [CI]: workflowUsing("tools/new@v2"),
      ...lockFile({ "tools/old@v1": "1".repeat(40) }),
    });
    const { status, stdout } = await reviewos(["validate"], { cwd: folder.path });
    expect([status, stdout]).toEqual([1, expect.stringContaining("uses tools/new@v2, which is not listed")]);
  });

  test("export carries the locked commits across an air gap", async () => {
    const { inner, outer, pins } = await publishPair();
    await upstream.publish(inner, says("second"));
    await using farSide = await Instance.start();
    farSide.startRunner();
    const repository = await farSide.repository();
    await writeFiles(repository.tree, { [CI]: workflowUsing(`${outer}@v1`), ...lockFile(pins) });
    const bundle = join(farSide.root, "actions.tar");
    expect((await reviewos(["actions", "export", repository.tree, ...hostFlags(), "--out", bundle])).stderr).toBe("");
    await reviewos(["actions", "import", bundle, "--data", farSide.app.folder]);
    expect(said(await repository.finish(workflowUsing(`${outer}@v1`)))).toBe("first");
  });
});

describe("the file", () => {
  const SHA = "a".repeat(40);
  const good = lockFile({ "Tools/Lint@v1": SHA })[LOCK_PATH];
  const older = stringify({
    version: "v0.0.1",
    workflows: { [CI]: [`tools/lint@v1:sha1-${SHA}`] },
    dependencies: { [`tools/lint@v1:sha1-${SHA}`]: { tag: "v1", commit: `sha1-${SHA}`, owner_id: 1, repo_id: 2 } },
  });

  test.each([
    ["as it is written", good],
    ["with a byte order mark and CRLF", `\uFEFF${good.replaceAll("\n", "\r\n")}`],
    ["with its commit in capitals", good.replace(SHA, SHA.toUpperCase())],
    ["of v0.0.1", older],
  ])("is read %s", (_name, text) => {
    const lock = new ActionLock(text);
    expect([lock.problemsOf(CI, ["tools/LINT/folder@v1", "./own"]), lock.lockOf(CI).pins["tools/lint@v1"].sha]).toEqual(
      [[], SHA],
    );
  });

  test.each([
    ["", 1, '"version" is missing'],
    [good.replace("v0.0.2", "v0.1.0"), 1, "v0.1.0"],
    [good.replace("sha1-", ""), 8, "is not sha1-"],
    [good.replace("owner_id: 7", "owner_id: 0"), 9, "is not an id"],
    [good.replace("ref:", "reff:"), 7, "unknown key"],
    [good.replace("- Tools/Lint@v1", "- Tools/Lint/folder@v1"), 4, "owner/name@ref"],
    [good.replace("- Tools/Lint@v1", "- Tools/Lint@v2"), 4, 'is not under "dependencies"'],
    [good.replaceAll("@v1", `@${"b".repeat(40)}`), 8, "two different commits"],
  ])("case %# is refused at its line", (text, line, words) => {
    expect(new ActionLock(text).problemsOf(CI, [])).toMatchObject([{ line, message: expect.stringContaining(words) }]);
  });

  test("reads back as it was written, whatever its refs are called", () => {
    const ref = fc.oneof(
      fc.constantFrom("1.0", "true", "null", "1e3", "a@b", "it's"),
      fc.stringMatching(/^[\w./#&*-]{1,12}$/),
    );
    const property = fc.property(fc.uniqueArray(ref, { maxLength: 5 }), (refs) => {
      const entries = new Map(
        refs.map((each) => [`a/b@${each}`, { ref: each, sha: SHA, owner_id: 1, repo_id: 2, uses: [] }]),
      );
      const read = new ActionLock(formatActionLock({ workflows: new Map([[CI, [...entries.keys()]]]), entries }));
      expect([read.problemsOf(CI, []), read.entries]).toEqual([[], entries]);
    });
    holds(property);
  });
});
