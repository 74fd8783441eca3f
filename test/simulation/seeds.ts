// seeds.ts COUNT FIRST: that many seeds in this process. A single seed prints each of its steps.
import { scratchFolder } from "../support/shell.ts";
import { simulate } from "./scenario.ts";
import { World } from "./world.ts";

const [count, first] = process.argv.slice(2).map(Number);

const shown = new Map();

function printChanges(step, world) {
  console.log(step);
  for (const run of world.observe()) {
    if (!shown.has(`run ${run.number}`)) console.log(Bun.YAML.stringify(run.written, null, 2));
    const jobs = run.jobs.map((job) => [`run ${run.number} ${job.caller}${job.key}:${job.leg} #${job.attempt}`, job]);
    for (const [name, { state, reason }] of [[`run ${run.number}`, run], ...jobs]) {
      const standing = `${state} ${reason ?? ""}`;
      if (shown.get(name) !== standing) console.log(`    ${name}: ${standing}`);
      shown.set(name, standing);
    }
  }
}

await using folder = await scratchFolder();
const world = new World(folder.path);
for (let seed = first; seed < first + count; seed++) {
  try {
    await simulate(world, seed, count === 1 ? printChanges : undefined);
  } catch (error) {
    console.error(`Seed ${seed} fails. ${count === 1 ? error.stack : error.message}`);
    console.error(`Replay it with: npm run simulate -- 1 ${seed}`);
    process.exitCode = 1;
    break;
  }
}
if (!process.exitCode) console.log(`Seeds ${first} to ${first + count - 1} hold.`);
