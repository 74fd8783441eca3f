// npm run simulate [-- COUNT [FIRST]]: that many seeds, from the first, shared among the machine's cores.
// After a seed that fails it goes on with the next, so that one long run finds more than one fault.
import { availableParallelism } from "node:os";
import { join } from "node:path";

// A process spends its first thousand seeds compiling the engine, so a small batch is mostly waste.
const SMALLEST_BATCH = 2000;
const LARGEST_BATCH = 10_000;

const [count = 100_000, first = 1] = process.argv.slice(2).map(Number);
const share = Math.ceil(count / availableParallelism());
const batchSize = Math.min(Math.max(share, SMALLEST_BATCH), LARGEST_BATCH);
const end = first + count;
let next = first;

async function runBatches() {
  while (next < end) {
    const start = next;
    next = Math.min(start + batchSize, end);
    await runSeeds(start, next - 1);
  }
}

async function runSeeds(start, last) {
  const command = [process.execPath, join(import.meta.dir, "seeds.ts"), String(last - start + 1), String(start)];
  const child = Bun.spawn(command, { stdout: "inherit", stderr: "pipe" });
  const complaint = await child.stderr.text();
  process.stderr.write(complaint);
  if ((await child.exited) === 0) return;
  process.exitCode = 1;
  const failed = Number(/^Seed (\d+) fails/m.exec(complaint)?.[1]);
  if (failed < last) await runSeeds(failed + 1, last);
}

await Promise.all(Array.from({ length: availableParallelism() }, runBatches));
if (!process.exitCode && count > batchSize) console.log(`All ${count} seeds hold.`);
