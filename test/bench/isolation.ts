// What a sandbox adds to a job: REVIEWOS_BIN=dist/reviewos bun test/bench/isolation.ts
import { join } from "node:path";
import { createRunner } from "../../src/fleet/runners.ts";
import { Instance } from "../support/instance.ts";
import { job, workflow } from "../support/scene.ts";
import { Running } from "../support/served.ts";
import { median } from "./measure.ts";

const MODES = ["host", "sandbox"];
const JOBS = 41;

await using instance = await Instance.start();
await using runners = new AsyncDisposableStack();
for (const mode of MODES) {
  const flags = ["--token", createRunner(instance.app, mode), "--labels", mode, "--isolation", mode];
  const env = { XDG_CACHE_HOME: join(instance.root, mode) };
  await runners.use(new Running(["runner", "--url", instance.url, ...flags], { env })).prints(/is connected/);
}

// One at a time and turn about, so that both kinds meet the same load.
const jobs = Array.from({ length: JOBS * MODES.length }, (_, index) => {
  return [`job${index}`, job({ "runs-on": MODES[index % MODES.length], needs: index > 0 ? [`job${index - 1}`] : [] })];
});
const repository = await instance.repository();
await repository.start(workflow(Object.fromEntries(jobs)));
while (instance.app.db.get("SELECT 1 FROM runs WHERE finishedAt IS NULL")) await Bun.sleep(500);

for (const mode of MODES) {
  const sql = "SELECT finishedAt - startedAt FROM jobs WHERE runnerName = $mode AND state = 'succeeded'";
  const times = instance.app.db.column(sql, { mode });
  console.log(
    `${mode}: median ${median(times)} ms, least ${Math.min(...times)} ms, from claim to report (${times.length} jobs)`,
  );
}
