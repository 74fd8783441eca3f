import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { isAlive } from "../../runner/machine/processes.ts";
import { SECOND } from "../../src/common/time.ts";
import { DATABASE_FILE } from "../../src/store/app.ts";
import { Db } from "../../src/store/database.ts";
import { isRunning, uniqueSeconds } from "../isolation/support.ts";
import { lacksSandbox } from "../support/sandbox.ts";
import { script, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";
import { Site } from "./site.ts";

/** A job whose first attempt hangs, and whose second passes. Returns the pid of the one that hangs. */
async function startHanging(site) {
  const repository = await site.admin.repository();
  const file = join(site.root, "pid");
  const hang = `if [ ! -e ${file} ]; then echo $$ > ${file}.new; mv ${file}.new ${file}; exec sleep 600; fi`;
  const { number } = await repository.start(workflow({ build: script(hang) }));
  await until("the job to begin", () => Bun.file(file).exists());
  return { repository, number, pid: Number(await Bun.file(file).text()) };
}

function leaseEnd(site) {
  using db = new Db(join(site.data, DATABASE_FILE));
  return db.column("SELECT leaseExpiresAt FROM jobs ORDER BY id")[0];
}

/** Passes connections on to the server, or while it is cut, lets them hang. */
async function cable(url) {
  const state = { isCut: false, sockets: [] };
  const proxy = createServer((near) => {
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      state.sockets.push(from);
      from.on("data", (bytes) => state.isCut || to.write(bytes)).on("error", () => to.destroy());
    }
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  const dispose = () => {
    for (const socket of state.sockets) socket.destroy();
    proxy.close();
  };
  return Object.assign(state, { url: `http://127.0.0.1:${proxy.address().port}`, [Symbol.dispose]: dispose });
}

// Each mostly waits for a lease to run out, so they run side by side.
test.concurrent("a killed runner's job runs again, and its next start clears away its processes and workspace", async () => {
  await using site = await Site.create("lease_seconds = 8");
  await site.serve();
  const runner = await site.startRunner("one");
  const { repository, number, pid } = await startHanging(site);
  const jobFolders = () => readdirSync(site.workFolder("one")).filter((name) => name.startsWith("job-"));
  await runner.stop("SIGKILL");
  expect(isAlive(pid)).toBe(true);

  await site.startRunner("one");
  const { state, jobs } = await repository.reaches(number);
  expect([state, jobs[0].attempt]).toEqual(["succeeded", 2]);
  await until("the first attempt's process to go", () => !isAlive(pid));
  await until("both attempts' folders to go", () => jobFolders().length === 0);
});

test.concurrent.skipIf(await lacksSandbox())(
  "a killed runner's sandboxes die with it, and its next start removes their files",
  async () => {
    await using site = await Site.create();
    await site.serve();
    const runner = await site.startRunner("one", { isolation: "sandbox" });
    const seconds = uniqueSeconds();
    const hang = `sudo install -d -m 700 closed; sudo touch closed/file; kill -STOP $PPID; sudo setsid sleep ${seconds}`;
    await (await site.admin.repository()).start(workflow({ build: script(hang) }));
    await until("the job to begin", () => isRunning(seconds));
    await runner.stop("SIGKILL");
    await until("its processes to go", () => !isRunning(seconds));

    await site.startRunner("one", { isolation: "sandbox" });
    expect(readdirSync(site.workFolder("one")).filter((name) => name.startsWith("job-"))).toEqual([]);
  },
);

test.concurrent("a runner that is cut off for longer than its lease loses the job, and stops it when it hears so", async () => {
  await using site = await Site.create("lease_seconds = 8");
  await site.serve();
  using link = await cable(site.url);
  const distant = await site.startRunner("distant", { url: link.url, capacity: 1 });
  const { repository, number, pid } = await startHanging(site);
  link.isCut = true;

  await site.startRunner("near");
  const { state, jobs } = await repository.reaches(number);
  expect([state, jobs[0].attempt]).toEqual(["succeeded", 2]);
  expect(isAlive(pid)).toBe(true);

  link.isCut = false;
  await distant.prints(/was given up: This attempt has ended/);
  await until("the first attempt's process to go", () => !isAlive(pid));
  expect((await repository.run(number)).jobs).toEqual(jobs);
});

test.concurrent("a server that is down for longer than a lease does not hold that against the runner", async () => {
  await using site = await Site.create("lease_seconds = 10");
  await site.serve();
  await site.startRunner("one");
  const { repository, number, pid } = await startHanging(site);
  await site.server.stop("SIGKILL");
  const lastEnd = leaseEnd(site);
  await until("the lease to have run out", () => Date.now() > lastEnd + SECOND);
  await site.serve();
  // The start gives it a new lease, and only the runner can make that longer. If it is lost, there is no lease.
  const grantedEnd = leaseEnd(site);
  await until("the lease to be renewed or lost", () => leaseEnd(site) !== grantedEnd);
  expect(leaseEnd(site)).toBeGreaterThan(grantedEnd);
  const { jobs } = await repository.run(number);
  expect([jobs[0].state, jobs[0].attempt, isAlive(pid)]).toEqual(["running", 1, true]);
  process.kill(pid, "SIGKILL");
});
