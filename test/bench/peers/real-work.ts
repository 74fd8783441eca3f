// Jobs on the real, sandboxed runner, with the toolkit's own cache client, beside the same commands in a bare shell.
import { join } from "node:path";
import { job, workflow } from "../../support/scene.ts";
import { sh } from "../../support/shell.ts";
import { CLIENT_ACTION } from "../../support/toolkit.ts";
import { median, timed } from "../measure.ts";
import { serveWithAdmin } from "./reviewos.ts";
import { poll, range } from "./server.ts";

const ROUNDS = 11;
const LARGE_MIB = 1000;

const fill = (mib) => `mkdir -p deps; head -c ${mib}M /dev/urandom > deps/data`;
const client = (script) => ({ uses: "./client", with: { script } });
const save = (key) => client(`if (await cache.saveCache(["deps"], "${key}") < 0) core.setFailed("Not saved");`);
const restore = (key) => client(`if (!await cache.restoreCache(["deps"], "${key}")) core.setFailed("Missed");`);
const withSteps = (...steps) => workflow({ test: job({ steps: [{ uses: "actions/checkout@v4" }, ...steps] }) });

/** The sandbox hides this checkout, so the client is bundled into the action. */
async function bundledClient(folder) {
  const entry = join(folder, "client.mjs");
  await Bun.write(entry, CLIENT_ACTION["client/main.mjs"].replaceAll("file://", ""));
  const bundle = await Bun.build({ entrypoints: [entry], target: "node", minify: true });
  return { ...CLIENT_ACTION, "client/main.mjs": await bundle.outputs[0].text() };
}

async function requireGreen(repository, run) {
  if (run.state !== "succeeded") throw new Error(await repository.logs(run));
  return run;
}

export async function pushToGreen(folder) {
  await using server = await serveWithAdmin(folder, ["--runner"]);
  const repository = await server.caller.repository();
  const bare = (line) => sh(["bash", "-ec", line], { cwd: folder });
  await repository.finish(withSteps({ run: fill(5) }, save("small")), await bundledClient(folder));
  let { number } = await repository.finish(withSteps(restore("small"), { run: "test -s deps/data" }));
  await bare(`${fill(5)}; tar --zstd -cf small.tzst deps; rm -r deps; git init -q --bare origin.git`);

  const throughServer = async () => {
    await repository.git("push", "--quiet", repository.remote, "main");
    number += 1;
    const ended = () => repository.run(number).then((run) => run.finished_at && run);
    await requireGreen(repository, await poll("the run", 15, ended));
  };
  // The floor starts the client too, and takes its archive from the disk.
  const inBareShell = (round) =>
    bare(`git -C ${repository.tree} push -q $PWD/origin.git main
      git clone -q --depth 1 -b main file://$PWD/origin.git clone${round}; cd clone${round}
      env 'INPUT_SCRIPT=void cache.isFeatureAvailable' node client/main.mjs
      tar --zstd -xf ../small.tzst; test -s deps/data`);
  const [ours, floor] = [[], []];
  for (const round of range(ROUNDS)) {
    await repository.commit({ "round.txt": `${round}` }, "Another round");
    ours.push(await timed(throughServer));
    // The runner is still clearing the job's machine away.
    await Bun.sleep(300);
    floor.push(await timed(() => inBareShell(round)));
  }
  return [{ green: median(ours) }, { green: median(floor) }];
}

export async function largeCache(folder) {
  await using server = await serveWithAdmin(folder, ["--runner"]);
  const repository = await server.caller.repository();
  const bare = (line) => sh(["bash", "-ec", line], { cwd: folder });
  const mebibytesOf = async (path) => Number.parseInt(await bare(`du -sm ${path}`), 10);
  // On both sides, what came before is on the disk before the clock starts.
  const text = withSteps(
    { run: `${fill(LARGE_MIB)}; sync` },
    { ...save("large"), name: "save" },
    { run: "rm -r deps; sync" },
    { ...restore("large"), name: "restore" },
  );
  const run = await requireGreen(repository, await repository.finish(text, await bundledClient(folder)));
  const { steps } = (await repository.get("/api/repos/workflow-runs/job", { job: run.job("test").id })).job;
  const lengthOf = (wanted) => {
    const { started_at, finished_at } = steps.find(({ name }) => name === wanted);
    return Date.parse(finished_at) - Date.parse(started_at);
  };
  const ours = { save: lengthOf("save"), restore: lengthOf("restore"), stored: await mebibytesOf("data/blobs") };

  await bare(`${fill(LARGE_MIB)}; sync`);
  const packing = await timed(() => bare("tar -cf large.tzst --use-compress-program zstdmt deps; sync large.tzst"));
  await bare("rm -r deps; sync");
  const unpacking = await timed(() => bare("tar -xf large.tzst --use-compress-program unzstd"));
  return [ours, { save: packing, restore: unpacking, stored: await mebibytesOf("large.tzst") }];
}
