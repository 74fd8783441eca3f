import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Dice } from "../simulation/dice.ts";
import { job, script, workflow } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { lacks, sh, until } from "../support/shell.ts";
import { childrenOf, killTree } from "./process-tree.ts";
import { Site } from "./site.ts";

const KILLS = Number(process.env.KILLS ?? 12);
const LINES = 30;

function busyWorkflow(tally) {
  const steps = [
    { run: `echo "$GITHUB_REF_NAME \${{ matrix.n }}" >> ${tally}` },
    { run: `for n in $(seq ${LINES}); do echo "line $n"; sleep 0.02; done` },
    { run: `seq 300000 > "numbers-\${{ matrix.n }}.txt"` },
  ];
  return workflow({
    build: job({ strategy: { matrix: { n: [1, 2] } }, reviewos: { "artifact-paths": ["*.txt"] }, steps }),
    last: script(`echo "$GITHUB_REF_NAME last" >> ${tally}`, { needs: "build" }),
  });
}

/** Git runs for so little of the time that few kills would meet it, so every third waits for one. */
async function awaitMoment({ pid }, dice, kill) {
  const delay = dice.below(1500);
  if (kill % 3 !== 0) return Bun.sleep(delay);
  const latest = performance.now() + 3000;
  while (performance.now() < latest) {
    await Bun.sleep(1 + (delay % 20));
    if (childrenOf(pid).length > 0) return;
  }
}

test(
  "killed at random with its gits, the server loses and doubles no run, job, line, artifact or event",
  async () => {
    await using site = await Site.create('outbound_allow = ["127.0.0.1"]');
    await site.serve();
    const deliveries = new Map();
    await using receiver = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      async fetch(request) {
        deliveries.set(request.headers.get("x-github-delivery"), await request.json());
        return new Response();
      },
    });
    const repository = await site.admin.repository();
    await repository.post("/api/repos/webhooks", { url: receiver.url.href, events: ["run:transitioned"] });
    await Promise.all([site.startRunner("one"), site.startRunner("two")]);
    const tally = join(site.root, "tally");
    await repository.commit({ ".github/workflows/ci.yml": busyWorkflow(tally) });

    const dice = new Dice(Number(process.env.SEED ?? 1));
    let kills = 0;
    let killsWithChildren = 0;
    const killing = async () => {
      for (; kills < KILLS; kills++) {
        const { child } = site.server;
        await awaitMoment(child, dice, kills);
        if (killTree(child.pid) > 0) killsWithChildren++;
        await child.exited;
        await site.serve();
      }
    };
    const branches = [];
    const pushing = async () => {
      while (kills < KILLS) {
        const branch = `branch-${branches.length}`;
        branches.push(branch);
        await repository.commit({ branch });
        await until(
          "a push to be taken",
          async () => (await repository.tryPush(`HEAD:refs/heads/${branch}`)).status === 0,
        );
        await until("the next kill", () => kills >= Math.min(branches.length, KILLS));
      }
    };
    await Promise.all([killing(), pushing()]);
    console.log(`${killsWithChildren} of ${KILLS} kills took a child too, during ${branches.length} pushes.`);
    expect(killsWithChildren).toBeGreaterThan(0);

    const numbers = `${await sh(["seq", "300000"])}\n`;
    const lines = Array.from({ length: LINES }, (_, index) => `line ${index + 1}`);
    for (const branch of branches) {
      const runs = await repository.runs({ branch });
      expect(runs).toHaveLength(1);
      const run = await repository.reaches(runs[0].number);
      const logs = await repository.logs(run);
      expect(run.jobs, logs).toMatchObject(Array(3).fill({ state: "succeeded", attempt: 1 }));
      expect(logs.match(/^line \d+$/gm)).toEqual([...lines, ...lines]);

      const { artifacts } = await repository.get("/api/repos/workflow-runs/artifacts", { number: run.number });
      expect(artifacts.map(({ name }) => name).sort()).toEqual(["numbers-1.txt", "numbers-2.txt"]);
      for (const { id } of artifacts) {
        expect((await repository.get("/api/repos/artifacts/download", { artifact: id })) === numbers).toBe(true);
      }
    }
    const once = branches.flatMap((branch) => [`${branch} 1`, `${branch} 2`, `${branch} last`]);
    expect(readFileSync(tally, "utf8").trim().split("\n").sort()).toEqual(once.sort());

    await sh(["git", "fsck", "--strict"], { cwd: join(site.data, "repositories/1.git") });

    // A delivery may be repeated, under the same id.
    const ended = () => [...deliveries.values()].filter(({ action }) => action === "succeeded");
    await until("every run's webhook", () => ended().length >= branches.length);
    expect(
      ended()
        .map(({ run }) => run.branch)
        .sort(),
    ).toEqual(branches.sort());
  },
  120_000 + KILLS * 10_000,
);

test("a second server on the folder is refused, and SIGTERM lets a request finish while a runner waits", async () => {
  await using site = await Site.create();
  await site.serve();
  await site.startRunner("idle");
  const second = await reviewos(["serve", "--data", site.data, "--listen", "127.0.0.1:0"]);
  expect([second.status, second.stderr]).toEqual([1, expect.stringContaining("Another server is using")]);

  const { readable, writable } = new TransformStream();
  const body = writable.getWriter();
  const headers = { authorization: `Bearer ${site.admin.token}` };
  const reply = fetch(`${site.url}/api/repos`, { method: "POST", headers, body: readable });
  await body.write(Buffer.from('{"owner": "acme", '));
  await site.admin.get("/healthz");
  const exited = site.server.stop("SIGTERM");
  await until("the server to take no more", () =>
    site.admin.get("/healthz").then(
      () => false,
      () => true,
    ),
  );
  await body.write(Buffer.from('"repo": "late"}'));
  await body.close();
  expect([(await reply).ok, await exited]).toEqual([true, 0]);
});

test("a push that git finished after the server died gets its run when it is pushed again", async () => {
  await using site = await Site.create();
  await site.serve();
  const repository = await site.admin.repository();
  await site.server.stop("SIGKILL");
  await site.serve();
  await repository.commit({ ".github/workflows/ci.yml": workflow({ build: job() }) });
  await repository.git("push", join(site.data, "repositories/1.git"), "main");

  expect((await repository.tryPush("main")).stderr).toContain("up-to-date");
  await until("its run", async () => (await repository.runs()).length === 1);
});

test.skipIf(lacks("unshare"))("a full disk gives clear errors, and all goes on once there is room", async () => {
  await using site = await Site.create();
  const onSmallDisk = `cp -a data seed && mount -t tmpfs -o size=32m tmpfs data && cp -a seed/. data && exec "$@"`;
  await site.serve(["unshare", "--mount", "--map-root-user", "sh", "-c", onSmallDisk, "sh"]);
  const repository = await site.admin.repository();
  const runner = await site.startRunner("one");
  const flag = join(site.root, "flag");
  const waiting = `echo before; touch ${flag}.begun; until [ -e ${flag} ]; do sleep 0.05; done; seq 20000`;
  const { number } = await repository.start(workflow({ build: script(waiting) }));
  await until("the job to begin", () => Bun.file(`${flag}.begun`).exists());

  const ballast = `/proc/${site.server.child.pid}/root${site.data}/ballast`;
  await sh(["sh", "-c", `! cat /dev/zero > ${ballast}`]);
  await Bun.write(flag, "");
  await site.server.prints(/answering POST \/api\/runner\/logs/);
  const setVariable = () => repository.post("/api/repos/variables", { name: "LARGE", value: "x".repeat(40_000) });
  await expect(setVariable()).rejects.toThrow("507 The server's disk is full");
  await repository.commit({ "later.txt": "later" });
  const refused = await repository.tryPush("main");
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringMatching(/disk is full|No space left/)]);
  expect((await repository.run(number)).state).toBe("running");

  await Bun.file(ballast).delete();
  const run = await repository.reaches(number);
  expect([run.state, run.jobs[0].attempt]).toEqual(["succeeded", 1]);
  expect((await repository.logs(run)).match(/^\d+$/gm).join("\n")).toBe(await sh(["seq", "20000"]));
  await setVariable();
  expect((await repository.tryPush("main")).status).toBe(0);
  expect((await repository.reaches(number + 1)).state).toBe("succeeded");
  expect(runner.output).not.toContain("given up");
});
