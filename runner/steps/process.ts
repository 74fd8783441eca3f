import type { JsonObject } from "../../src/common/json.ts";
import type { StepLog } from "../job/step-log.ts";
import type { Machine } from "../machine/machine.ts";
import { applyCommandFiles, prepareCommandFiles, takeCommandFiles } from "./command-files.ts";
import { processEnvironment } from "./environment.ts";
import type { Frame } from "./frame.ts";
import { imageVariables } from "./image.ts";
import type { Stage, StepNode } from "./nodes.ts";
import { OutputReader } from "./output.ts";

/** One stage of one step, while it runs. */
export type RunningStep = {
  frame: Frame;
  node: StepNode;
  stage: Stage;
  log: StepLog;
  /** Its own `env`. */
  env: Record<string, string>;
  /** Its own entries in the `github` context. */
  github: JsonObject;
  outputs: Record<string, string>;
  /** Where and with what its process ran, once it has. */
  launched?: { directory: string; env: Record<string, string> };
  /** The step is to end. Inside a composite action, steps whose `if` allows it still run. */
  cancelled: AbortSignal;
  /** The step is to end, and nothing more inside it may start. */
  stopped: AbortSignal;
};

export class ExitFailure extends Error {
  constructor(readonly status: number) {
    super(`The process ended with exit status ${status}.`);
  }
}

export type Invocation = {
  argv: string[];
  directory: string;
  /** An action's inputs and state. */
  env?: Record<string, string>;
  /** Variables that replace even the GITHUB_ ones. */
  overrides?: Record<string, string>;
  /** Where it runs, if not where the job does. */
  machine?: Pick<Machine, "run">;
};

/** Runs a step's process, and acts on what it prints and writes. Throws if the step has failed. */
export async function runProcess(step: RunningStep, invocation: Invocation): Promise<void> {
  const { job } = step.frame;
  const { argv, directory, machine = job.machine } = invocation;
  const image = invocation.machine ? {} : await imageVariables(job.machine);
  const files = takeCommandFiles(job);
  const reader = new OutputReader(step);
  const env = { ...image, ...processEnvironment(step, files, invocation) };
  step.launched = { directory, env };
  const running = machine.run({
    argv,
    directory,
    env,
    onOutput: (output) => reader.read(output),
    interrupt: step.cancelled,
  });
  prepareCommandFiles(job);
  const status = await running.catch(async (error) => {
    await sayWhatHappened(step, true);
    throw error;
  });

  const faults = [...reader.finish(), ...applyCommandFiles(step, files)];
  const failure = status === 0 ? faults.pop() : new ExitFailure(status);
  for (const fault of faults) step.log.write(fault.message, "error");
  await sayWhatHappened(step, status !== 0);
  if (failure) throw failure;
}

async function sayWhatHappened({ frame, log }: RunningStep, hasFailed: boolean): Promise<void> {
  for (const line of (await frame.job.machine.afterStep?.(hasFailed)) ?? []) log.write(line);
}
