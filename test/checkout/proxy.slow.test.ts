import { expect, test } from "bun:test";
import { printed, runnerScene } from "../isolation/support.ts";
import { Instance } from "../support/instance.ts";
import { lacks } from "../support/shell.ts";
import { relayTo } from "./network.ts";

test.skipIf(lacks("git-lfs"))("no LFS request has two Authorization headers, which nginx refuses", async () => {
  await using instance = await Instance.start();
  using relay = await relayTo(instance);
  await instance.restart(() => Object.assign(instance.settings, { url: relay.url }));
  const { finish, repository, runner } = await runnerScene(instance, { url: relay.url });
  await repository.git("lfs", "install", "--local");
  const steps = ["v4", "v7", "v7"].flatMap((version) => [
    { uses: `actions/checkout@${version}`, with: { lfs: true } },
    { run: 'rm -r .git/lfs/objects; git lfs fetch; echo "> $(cat model.bin)"; rm -r .git/lfs/objects model.bin' },
  ]);
  const { logs } = await finish({ steps }, { ".gitattributes": "*.bin filter=lfs -text\n", "model.bin": "weights\n" });
  expect([printed(logs), relay.doubled], logs).toEqual([["weights", "weights", "weights"], []]);
  await runner.stop();
});

test("the job's own token is not sent to another server", async () => {
  await using instance = await Instance.start();
  const sent = [];
  const note = (request) => sent.push(request.headers.get("authorization")) && new Response("", { status: 404 });
  using other = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: note });
  const { finish } = await runnerScene(instance);
  await finish({ steps: [{ uses: "actions/checkout@v7", with: { "github-server-url": other.url.origin } }] });
  expect([...new Set(sent)]).toEqual([null]);
});
