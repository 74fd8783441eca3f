import { expect, test } from "bun:test";
import { join } from "node:path";
import { job, script, workflow } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { lacks, sh, until } from "../support/shell.ts";
import { Site } from "./site.ts";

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
