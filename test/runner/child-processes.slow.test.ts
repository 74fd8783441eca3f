import { expect, test } from "bun:test";
import { runProgram } from "../../runner/machine/programs.ts";
import { git, streamGit, tryGit } from "../../src/git/spawn.ts";
import { isRunning, uniqueSeconds } from "../isolation/support.ts";
import { until } from "../support/shell.ts";

/** A script whose child passes over SIGTERM and holds its output open. */
function stubborn() {
  const seconds = uniqueSeconds();
  return {
    script: `trap "" TERM; sleep ${seconds} & wait`,
    starts: () => until("the child to start", () => isRunning(seconds)),
    ends: () => until("the child to end", () => !isRunning(seconds)),
  };
}

const asAlias = (script) => ({ config: { "alias.work": `!${script}` } });

test("a program that overruns is ended with its children", async () => {
  const { script, ends } = stubborn();
  await expect(runProgram(["sh", "-c", script], { timeout: 200 })).rejects.toThrow("took over 0.2 seconds");
  await ends();
});

test("a program is ended with its children when it is no longer wanted", async () => {
  const { script, starts, ends } = stubborn();
  const stop = new AbortController();
  const running = runProgram(["sh", "-c", script], { signal: stop.signal });
  await starts();
  stop.abort();
  await expect(running).rejects.toThrow();
  await ends();
});

test("git that has gone silent is ended with its children", async () => {
  const { script, ends } = stubborn();
  await expect(git("/", ["work"], { ...asAlias(script), longestSilence: 200 })).rejects.toThrow("without progress");
  await ends();
});

test("git is ended with its children when its reader leaves", async () => {
  const { script, starts, ends } = stubborn();
  const output = streamGit("/", ["work"], asAlias(script));
  await starts();
  await output.cancel();
  await ends();
});

test("git may outlast its limit for as long as it prints, complains or reads", async () => {
  const [longestSilence, ticks] = [3000, 40];
  const ticking = (redirection) => asAlias(`for tick in $(seq ${ticks}); do sleep 0.1; echo ${redirection}; done`);
  const input = ReadableStream.from(
    (async function* () {
      for (let tick = 0; tick < ticks; tick++) yield await Bun.sleep(100).then(() => new Uint8Array(1));
    })(),
  );
  const results = await Promise.all([
    tryGit("/", ["work"], { ...ticking(""), longestSilence }),
    tryGit("/", ["work"], { ...ticking(">&2"), longestSilence }),
    tryGit("/", ["hash-object", "--stdin"], { input, longestSilence }),
  ]);
  expect(results.map(({ status }) => status)).toEqual([0, 0, 0]);
});
