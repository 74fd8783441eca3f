import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Dice } from "../simulation/dice.ts";
import { job, script, workflow } from "../support/scene.ts";
import { sh, until } from "../support/shell.ts";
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
