// A regular expression cannot be interrupted, and one that ran away here would stop every job on the runner. So those
// that a job supplies are first tried on another thread, which can be given up on.
import { Worker } from "node:worker_threads";
import { SECOND } from "../../src/common/time.ts";

// The places in the memory that the two threads share, and the stages.
const STAGE = 0;
const PATTERN = 1;
const MATCHES = 2;
const SENT = 0;
const BEGUN = 1;
const FINISHED = 2;

const LONGEST_START = 10 * SECOND;

const WORKER_SCRIPT = `
  require("node:worker_threads").parentPort.on("message", ({ patterns, lines, shared }) => {
    const enter = (stage) => {
      Atomics.store(shared, ${STAGE}, stage);
      Atomics.notify(shared, ${STAGE});
    };
    enter(${BEGUN});
    for (const [index, pattern] of patterns.entries()) {
      Atomics.store(shared, ${PATTERN}, index);
      Atomics.add(shared, ${MATCHES}, lines.filter((line) => pattern.test(line)).length);
    }
    enter(${FINISHED});
  });`;

let worker: Worker | undefined;

/** `slow` is the index of the pattern that was still at work when the time ran out, if one was. */
export function matchWithTimeout(
  patterns: RegExp[],
  lines: string[],
  limit: number,
): { matches: number; slow?: number } {
  worker ??= new Worker(WORKER_SCRIPT, { eval: true });
  worker.unref();
  const shared = new Int32Array(new SharedArrayBuffer(12));
  worker.postMessage({ patterns, lines, shared });
  // On a busy machine the thread may be slow to start, which is not a pattern's doing.
  Atomics.wait(shared, STAGE, SENT, LONGEST_START);
  Atomics.wait(shared, STAGE, BEGUN, limit);
  if (Atomics.load(shared, STAGE) === FINISHED) return { matches: Atomics.load(shared, MATCHES) };
  void worker.terminate();
  worker = undefined;
  return { matches: 0, slow: Atomics.load(shared, PATTERN) };
}
