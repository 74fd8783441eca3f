import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { MINUTE } from "../../src/common/time.ts";
import { job, sharedInstance, workflow } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { StubRunner } from "../support/stub-runner.ts";
import { changer, poolScene } from "./support.ts";

const shared = sharedInstance();

describe("a registration token", () => {
  test("is exchanged once for a runner's own credential, and cannot claim", async () => {
    const { instance, token, enrol, summary, runners } = await poolScene(shared.instance);
    expect((await summary()).tokens).toMatchObject([{ first_used_at: null, last_used_at: null }]);
    await expect(new StubRunner(instance.url, token).claim()).rejects.toThrow("401");
    const nonce = crypto.randomUUID();
    const first = await enrol({ nonce });
    const repeated = await enrol({ nonce });
    expect([repeated.token, (await runners()).length]).toEqual([first.token, 1]);

    instance.skipTime(2 * MINUTE);
    expect((await enrol()).name).toStartWith(`${first.name}-`);
    expect(await first.claim()).toBeNull();
    const [{ first_used_at, last_used_at }] = (await summary()).tokens;
    expect(Date.parse(last_used_at) - Date.parse(first_used_at)).toBeGreaterThanOrEqual(2 * MINUTE);
    await expect(enrol({ queue: "other" })).rejects.toThrow('Give --queue "main"');
  });

  test("that is revoked mid-job lets the job finish, and lets nobody else in", async () => {
    const { repository, change, tokenId, enrol } = await poolScene(shared.instance);
    const runner = await enrol();
    await repository.start(workflow({ build: job() }));
    const claimed = await runner.claim();
    await change("revoke-token", { token_id: tokenId });
    await expect(enrol()).rejects.toThrow("401 This registration token has been revoked");
    await runner.report(claimed);
    expect((await repository.run(1)).state).toBe("succeeded");
  });

  test("gives no claim on another pool's job, even one that asks for this pool", async () => {
    const ours = await poolScene(shared.instance);
    const theirs = await poolScene(shared.instance);
    const runner = await ours.enrol();
    const { jobs } = await theirs.repository.start(workflow({ a: job(), b: job({ "runs-on": { group: ours.pool } }) }));
    expect(await runner.claim()).toBeNull();
    await runner.send("waiting", ours.token, { profile: { labels: ["ubuntu-latest"] } });
    await expect(runner.send("reserve", ours.token, { job: jobs[0].id, name: "x" })).rejects.toThrow("404");
    expect(await (await theirs.enrol()).drain()).toEqual(["a"]);
  });
});

describe("a maintainer", () => {
  async function maintained() {
    const scene = await poolScene(shared.instance);
    const maintainer = shared.instance.user(shared.instance.uniqueName("maintainer"));
    await scene.change("add-maintainer", { user: maintainer.name });
    return { ...scene, maintainer, attempt: changer(maintainer) };
  }

  test("runs their own pool from its page, without reading its jobs", async () => {
    const { maintainer, pool, repository, enrol, summary } = await maintained();
    await repository.start(workflow({ confidential: job() }));
    await (await enrol()).claim();
    const visitor = await maintainer.browse();
    expect(visitor.page.document.querySelector('a[href="/instance/fleet"]')).not.toBeNull();
    expect((await visitor.open(`/instance/fleet/${pool}`)).text).not.toContain("confidential");
    expect((await visitor.press("Create the token", { name: "laptops" })).text).toMatch(/echo rvg_\w+ \|/);
    await visitor.press("Revoke");
    await visitor.press("Pause the queue", { reason: "New disks" });
    expect(await summary()).toMatchObject({
      queues: [{ name: "main", paused: "New disks", running: 1 }],
      tokens: [{ name: "laptops", revoked_at: expect.any(String) }, { revoked_at: null }],
    });
  });

  test("keeps their own pool's secrets, and no others", async () => {
    const { maintainer, pool, repository, enrol } = await maintained();
    const other = await poolScene(shared.instance);
    const visitor = await maintainer.browse();
    await visitor.open(`/instance/fleet/${pool}`);
    expect((await visitor.press("Set the secret", { name: "KEYCHAIN", value: "unlocked" })).text).toContain("KEYCHAIN");
    await repository.start(workflow({ sign: job() }));
    expect((await (await enrol()).claim()).contexts.secrets.KEYCHAIN).toBe("unlocked");
    await maintainer.post("/api/secrets/delete", { pool, name: "KEYCHAIN" });
    expect((await maintainer.get("/api/secrets", { pool })).secrets).toEqual([]);

    const set = (fields) => maintainer.post("/api/secrets", { name: "A", value: "b", ...fields });
    await expect(set({ pool: other.pool })).rejects.toThrow("404");
    await expect(maintainer.get("/api/secrets", { pool: other.pool })).rejects.toThrow("404");
    await expect(set({})).rejects.toThrow("403");
    await expect(set({ pool, value: "store://prod/token" })).rejects.toThrow("403 Only an administrator can point");
  });

  test("finds that another pool does not exist", async () => {
    const { maintainer, attempt, pool: own } = await maintained();
    const other = await poolScene(shared.instance);
    const { name: runner } = await other.enrol();
    const fields = {
      pool: other.pool,
      queue: "main",
      reason: "x",
      token_id: other.tokenId,
      runner,
      user: maintainer.name,
    };
    const operations = [
      "pause-queue",
      "create-token",
      "revoke-token",
      "add-maintainer",
      "create-runner",
      "stop-runner",
    ];
    for (const operation of operations) await expect(attempt(operation, fields)).rejects.toThrow("404");
    await expect(attempt("revoke-token", { pool: own, token_id: other.tokenId })).rejects.toThrow("404");
    await expect(attempt("create-runner", { pool: own, runner })).rejects.toThrow("409");
    expect((await (await maintainer.browse()).open(`/instance/fleet/${other.pool}`)).status).toBe(404);
    expect(JSON.stringify(await maintainer.get("/api/instance/fleet"))).not.toContain(`"${other.pool}"`);
    expect(await maintainer.get("/api/metrics")).not.toContain(`"${other.pool}"`);
  });

  test("cannot widen their pool to a repository that they do not administer", async () => {
    const { maintainer, attempt, pool, repository } = await maintained();
    const named = ({ owner, name }) => ({ pool, repository: `${owner}/${name}` });
    const open = await shared.instance.repository({ isPrivate: false });
    await expect(attempt("add-repository", named(await shared.instance.repository()))).rejects.toThrow("404");
    await expect(attempt("add-repository", named(open))).rejects.toThrow("403");
    await expect(attempt("remove-repository", named(repository))).rejects.toThrow("opens it to all");
    await expect(attempt("create-runner", { runner: "unpooled" })).rejects.toThrow("403");
    await expect(attempt("create-pool", { pool: "mine" })).rejects.toThrow("403");
    await expect(attempt("add-maintainer", { pool, user: "acme" })).rejects.toThrow("403");
    await attempt("add-repository", named(await maintainer.repository()));
    await attempt("remove-repository", named(repository));
  });
});

describe("fleet apply", () => {
  async function apply(text, ...flags) {
    const { root, url, admin } = shared.instance;
    await Bun.write(join(root, "fleet.yml"), text);
    const env = { REVIEWOS_URL: url, REVIEWOS_TOKEN: admin.token };
    return reviewos(["fleet", "apply", "fleet.yml", ...flags], { cwd: root, env });
  }
  const pools = async () => (await shared.instance.admin.get("/api/instance/fleet")).pools;

  test("plans, converges, does nothing the second time, and reports what the file leaves out", async () => {
    await shared.instance.repository({ name: "app" });
    const file =
      "\uFEFFpools:\r\n  mac:\r\n    repositories: [ACME/App]\r\n    queues: { arm: , x64: { paused: Old } }";
    const before = await pools();
    expect((await apply(file, "--plan")).stdout).toContain("5 changes would be made");
    expect(await pools()).toEqual(before);
    expect((await apply(file)).stdout).toContain("5 changes made");
    expect((await apply(file)).stdout).toContain("0 changes made");

    const { stdout } = await apply("pools: { mac: { queues: { x64: { paused: false } } } }");
    expect(stdout).toContain("drift: mac serves acme/app, which is not in the file");
    expect(stdout).toContain("drift: queue mac/arm is not in the file");
    expect((await pools()).find(({ name }) => name === "mac")).toMatchObject({
      repositories: ["acme/app"],
      queues: [{ name: "arm" }, { name: "x64", paused: null }],
    });
  });

  test.each([
    ["pools: { new: { repos: [acme/app] } }", "pools.new.repos: expected a mapping whose keys are among"],
    ["pools: { new: { queues: [a, b] } }", "pools.new.queues: must be a mapping from names"],
    ["pools: { new: { repositories: [acme/misspelt] } }", "There is no repository acme/misspelt"],
  ])("%s changes nothing", async (file, message) => {
    expect((await apply(file)).stderr).toContain(message);
    expect((await pools()).map(({ name }) => name)).not.toContain("new");
  });
});
