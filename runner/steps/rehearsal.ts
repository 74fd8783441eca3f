// A regular expression cannot be interrupted, and one that ran away here would stop every job on the runner. So those
// that a job supplies are first tried on another thread, which can be given up on.
import { Worker } from "node:worker_threads";

const FINISHED = -1;

const REHEARSE = `
  require("node:worker_threads").parentPort.on("message", ({ patterns, lines, done, reached }) => {
    for (const [index, pattern] of patterns.entries()) {
      Atomics.store(reached, 0, index);
      for (const line of lines) pattern.test(line);
    }
    Atomics.store(reached, 0, ${FINISHED});
    Atomics.store(done, 0, 1);
    Atomics.notify(done, 0);
  });`;

let worker: Worker | undefined;

/** The index of the pattern that was still at work when the time ran out, if one was. */
export function findSlowPattern(patterns: RegExp[], lines: string[], milliseconds: number): number | undefined {
  worker ??= new Worker(REHEARSE, { eval: true });
  worker.unref();
  const shared = new Int32Array(new SharedArrayBuffer(8));
  const [done, reached] = [shared.subarray(0, 1), shared.subarray(1)];
  worker.postMessage({ patterns, lines, done, reached });
  Atomics.wait(done, 0, 0, milliseconds);
  const index = Atomics.load(reached, 0);
  if (index === FINISHED) return undefined;
  void worker.terminate();
  worker = undefined;
  return index;
}
