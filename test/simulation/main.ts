// npm run simulate [-- COUNT [FIRST]]: that many seeds, from the first, shared among the machine's cores.
// A seed that fails ends only its own batch, so that one long run finds more than one fault.
import { availableParallelism } from "node:os";
import { join } from "node:path";

const SEEDS_IN_A_BATCH = 2000;

const [count = 100_000, first = 1] = process.argv.slice(2).map(Number);
const end = first + count;
let next = first;

async function runBatches() {
  while (next < end) {
    const start = next;
    const size = Math.min(SEEDS_IN_A_BATCH, end - start);
    next += size;
    const command = [process.execPath, join(import.meta.dir, "seeds.ts"), String(size), String(start)];
    if ((await Bun.spawn(command, { stdout: "inherit" }).exited) !== 0) process.exitCode = 1;
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, runBatches));
if (!process.exitCode && count > SEEDS_IN_A_BATCH) console.log(`All ${count} seeds hold.`);
