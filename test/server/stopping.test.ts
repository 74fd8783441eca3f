import { expect, spyOn, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sshUser } from "../repositories/ssh-user.ts";
import { Instance } from "../support/instance.ts";
import { job, workflow } from "../support/scene.ts";
import { lacks, until, writeFiles } from "../support/shell.ts";

test("somebody who is waiting for more of a log is answered as the server stops", async () => {
  await using instance = await Instance.start();
  const repository = await instance.repository();
  const { jobs } = await repository.start(workflow({ build: job() }));
  const waiting = spyOn(instance.app.signals, "next");
  const reply = repository.get("/api/repos/workflow-runs/log", { job: jobs[0].id, format: "events", wait: 60 });
  await until("the request to wait", () => waiting.mock.calls.some(([topics]) => topics.includes("stopping")));
  await instance.restart();
  expect(await reply).toEqual({ events: [], total: 0, next: "0" });
});

test.skipIf(lacks("ssh", "ssh-keygen"))("a push over SSH that is under way is allowed to finish", async () => {
  await using instance = await Instance.start({ ssh_listen: "127.0.0.1:0" });
  const repository = await instance.repository();
  const key = await sshUser(instance.admin);
  await repository.commit({ ".github/workflows/ci.yml": workflow({ build: job() }) });
  // Git runs this hook once it is connected.
  const hook = "#!/bin/sh\ntouch connected; until test -e go; do sleep 0.02; done\n";
  await writeFiles(repository.tree, { ".git/hooks/pre-push": hook });

  const push = key.git(repository.tree, "push", key.remote(repository), "main");
  await until("the push to connect", () => existsSync(join(repository.tree, "connected")));
  const restarted = instance.restart();
  await writeFiles(repository.tree, { go: "" });
  await restarted;
  expect(await push).toMatchObject({ status: 0, stderr: expect.stringContaining("Started run 1") });
});
