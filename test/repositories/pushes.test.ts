import { expect, test } from "bun:test";
import { join } from "node:path";
import { limitsOn } from "../../src/forge/push-limits.ts";
import { findRepository } from "../../src/forge/repositories.ts";
import { Repository } from "../support/repository.ts";
import { FOLDER, job, sharedInstance, workflow } from "../support/scene.ts";
import { capture, sh, until } from "../support/shell.ts";

const shared = sharedInstance();
const CI = `${FOLDER}/ci.yml`;
const numbered = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index}`);

async function repositoryOn(on) {
  const repository = await shared.instance.repository();
  await repository.push({ [CI]: workflow({ a: job() }, { on }) });
  return repository;
}

const refsRun = async (repository) => (await repository.runs()).map(({ event, ref }) => `${event} ${ref}`).sort();
const pushAs = (repository, refs, source = "HEAD") => repository.tryPush(...refs.map((ref) => `${source}:${ref}`));

test.each([
  ["refs/tags/", 3, 0],
  ["refs/tags/", 4, 4],
  ["refs/heads/", 5000, 0],
  ["refs/heads/", 5001, 5001],
])("of %s pushed %d at once, %d are quiet", (prefix, length, want) => {
  expect(limitsOn(numbered(prefix, length)).quiet.size).toBe(want);
});

test("four tags start nothing when they come or go, which the push says, and a branch beside them runs", async () => {
  const repository = await repositoryOn({ push: { tags: ["**"], branches: ["topic"] }, create: null, delete: null });
  const before = await refsRun(repository);
  const tags = numbered("refs/tags/v", 4);
  const { stderr } = await pushAs(repository, [...tags, "refs/heads/topic"]);
  expect(stderr).toContain("No runs were started for the 4 tags in this push");
  expect(await repository.git("ls-remote", "--tags", repository.remote)).toContain("refs/tags/v3");
  expect((await pushAs(repository, tags, "")).stderr).toContain("No runs were started for the 4 tags");
  expect(await refsRun(repository)).toEqual([...before, "create refs/heads/topic", "push refs/heads/topic"].sort());

  expect((await pushAs(repository, tags.slice(1))).stderr.match(/Started run/g)).toHaveLength(6);
});

test("a small push goes ahead of a large one, but not of that one's event for the same branch", async () => {
  const repository = await repositoryOn("push");
  const { db, outbox } = shared.instance.app;
  const { id } = findRepository(db, repository.owner, repository.name);
  const [begun, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const order = [];
  outbox.subscribe(crypto.randomUUID(), "ref.updated", async ({ repositoryId, ref, after }) => {
    if (repositoryId !== id) return;
    order.push(`${ref.slice(11)} ${after}`);
    begun.resolve();
    await released.promise;
  });
  const first = await repository.git("rev-parse", "HEAD");
  const large = pushAs(repository, numbered("refs/heads/b", 8));
  await begun.promise;
  const second = await repository.commit({ more: "text" });
  const small = pushAs(repository, ["refs/heads/b7"]);
  const sql = "SELECT 1 FROM refs WHERE repositoryId = $id AND sha = $second";
  await until("the small push to be stored", () => db.get(sql, { id, second }));
  released.resolve();

  expect([(await small).status, (await large).stderr.match(/Started run/g).length]).toEqual([0, 8]);
  expect(order.slice(1, 4)).toEqual([`b7 ${first}`, `b7 ${second}`, `b1 ${first}`]);
});

test("a push with options is taken and told that they do nothing, and one that a rule refuses is still told why", async () => {
  const repository = await repositoryOn("push");
  await repository.commit({ more: "text" });
  const { stderr } = await repository.tryPush("-o", "note=hello", "-o", "ci.skip", "main");
  expect(stderr).toContain("Started run 2");
  expect(stderr).toContain('Push options have no effect here: note, ci.skip. To start no runs, put "[skip ci]"');
  await repository.post("/api/repos/branch-protection", { branch: "main", required_approvals: 1 });
  await repository.commit({ more: "and more" });
  expect((await repository.tryPush("-o", "note=hello", "main")).stderr).toContain("main is protected");
});

test("a SHA-256 push is told that its hash is not supported, and like a dry run creates no repository", async () => {
  const { instance } = shared;
  const fresh = await Repository.init(instance.admin, "acme", "fresh");
  const cwd = join(instance.root, "sha256");
  await sh(["git", "init", "--quiet", "--object-format=sha256", cwd]);
  await sh(["git", "commit", "--quiet", "--allow-empty", "--message=First"], { cwd });
  for (const { remote } of [fresh, await instance.repository()]) {
    const { stderr } = await capture(["git", "push", remote, "HEAD:refs/heads/main"], { cwd });
    expect(stderr).toContain("does not support this repository's hash algorithm");
  }
  // Large enough that git first asks with an empty request whether it may send it.
  await fresh.commit({ large: crypto.getRandomValues(new Uint8Array(2_000_000)) });
  expect((await fresh.tryPush("--dry-run", "main")).status).toBe(0);
  expect(findRepository(instance.app.db, "acme", "fresh")).toBeUndefined();
  expect((await fresh.tryPush("main")).stderr).toContain("acme/fresh is at");
});
