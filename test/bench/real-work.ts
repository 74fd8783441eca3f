// npm run bench:work: jobs on the real runner with the toolkit's own cache client, beside the same commands in a bare shell.
import { join } from "node:path";
import { Caller } from "../support/caller.ts";
import { job, workflow } from "../support/scene.ts";
import { serve } from "../support/served.ts";
import { scratchFolder, sh } from "../support/shell.ts";
import { CLIENT_ACTION } from "../support/toolkit.ts";
import { median, timed, watchingServer } from "./measure.ts";

const ROUNDS = 7;
const LARGE_MIB = 1000;

await using folder = await scratchFolder();
await using server = await serve(folder.path, ["--runner"]);
const instance = { url: server.url, root: folder.path, uniqueName: (prefix) => prefix };
const caller = new Caller(instance, { name: "admin" }, await server.admin("create-token", "admin", "--all-scopes"));
const repository = await caller.repository();
const bare = (line) => sh(["bash", "-ec", line], { cwd: folder.path });

// The sandbox hides this checkout, so the client is bundled into the action.
await Bun.write(join(folder.path, "client.mjs"), CLIENT_ACTION["client/main.mjs"].replaceAll("file://", ""));
const bundle = await Bun.build({ entrypoints: [join(folder.path, "client.mjs")], target: "node", minify: true });
const action = { ...CLIENT_ACTION, "client/main.mjs": await bundle.outputs[0].text() };

const fill = (mib) => `mkdir -p deps; head -c ${mib}M /dev/urandom > deps/data`;
const client = (script) => ({ uses: "./client", with: { script } });
const save = (key) => client(`if (await cache.saveCache(["deps"], "${key}") < 0) core.setFailed("Not saved");`);
const restore = (key) => client(`if (!await cache.restoreCache(["deps"], "${key}")) core.setFailed("Missed");`);
const withSteps = (...steps) => workflow({ test: job({ steps: [{ uses: "actions/checkout@v4" }, ...steps] }) });

async function green(run) {
  if (run.state !== "succeeded") throw new Error(await repository.logs(run));
  return (await repository.get("/api/repos/workflow-runs/job", { job: run.job("test").id })).job;
}

async function pushToGreen() {
  await green(await repository.finish(withSteps({ run: fill(5) }, save("small")), action));
  let { number } = await repository.finish(withSteps(restore("small"), { run: "test -s deps/data" }));
  await bare(`${fill(5)}; tar --zstd -cf small.tzst deps; rm -r deps; git init -q --bare origin.git`);
  const [ours, floor] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    await repository.commit({ "round.txt": `${round}` }, "Another round");
    let run;
    ours.push(
      await timed(async () => {
        await repository.git("push", "--quiet", repository.remote, "main");
        run = await repository.reaches(++number);
      }),
    );
    await green(run);
    floor.push(
      await timed(() =>
        bare(`git -C ${repository.tree} push -q $PWD/origin.git main
      git clone -q --depth 1 -b main file://$PWD/origin.git clone${round}; cd clone${round}
      env 'INPUT_SCRIPT=void cache.isFeatureAvailable' node client/main.mjs; tar --zstd -xf ../small.tzst; test -s deps/data`),
      ),
    );
  }
  console.log(`Push to green: ${median(ours).toFixed(0)} ms. A bare shell: ${median(floor).toFixed(0)} ms`);
}

async function largeCache() {
  const stored = async () => Number.parseInt(await bare("du -sm data/blobs"), 10);
  const before = await stored();
  const text = withSteps(
    { run: fill(LARGE_MIB) },
    { ...save("large"), name: "save" },
    { run: "rm -r deps" },
    { ...restore("large"), name: "restore" },
  );
  const { result, stall } = await watchingServer(server, caller, () => repository.finish(text));
  const { steps } = await green(result);
  const seconds = (wanted) => {
    const { started_at, finished_at } = steps.find(({ name }) => name === wanted);
    return ((Date.parse(finished_at) - Date.parse(started_at)) / 1000).toFixed(1);
  };
  await bare(fill(LARGE_MIB));
  const packing = await timed(() => bare("tar -cf large.tzst --use-compress-program zstdmt deps; sync large.tzst"));
  const unpacking = await timed(() => bare("rm -r deps; tar -xf large.tzst --use-compress-program unzstd"));
  console.log(`Saving ${LARGE_MIB} MiB: ${seconds("save")} s. tar and zstd: ${(packing / 1000).toFixed(1)} s`);
  console.log(`Restoring it: ${seconds("restore")} s. tar and zstd: ${(unpacking / 1000).toFixed(1)} s`);
  console.log(`Stored: ${(await stored()) - before} MiB. The longest other request: ${stall.toFixed(0)} ms`);
}

await pushToGreen();
await largeCache();
