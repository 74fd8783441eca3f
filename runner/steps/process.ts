import type { StepPlace } from "../machine/machine.ts";
import { applyCommandFiles, prepareCommandFiles, takeCommandFiles } from "./command-files.ts";
import { processEnvironment } from "./environment.ts";
import { imageVariables } from "./image.ts";
import { OutputReader } from "./output.ts";
import type { Invocation, RunningStep } from "./running-step.ts";

export class ExitFailure extends Error {
  constructor(
    readonly status: number,
    readonly place?: StepPlace,
  ) {
    super(`The process ended with exit status ${status}.`);
  }
}

/** Runs a step's process, and acts on what it prints and writes. Throws if the step has failed. */
export async function runProcess(step: RunningStep, invocation: Invocation): Promise<void> {
  const { job, state } = step.frame;
  const { argv, directory, machine = job.machine } = invocation;
  const image = invocation.machine ? {} : await imageVariables(job.machine);
  const files = takeCommandFiles(job);
  const reader = new OutputReader(step);
  const env = { ...image, ...processEnvironment(step, files, invocation) };
  step.launched = { directory, env };
  // A container action's folder and variables mean nothing on the job's machine.
  const place = invocation.machine ? undefined : step.launched;
  if (place && !state.failure && !job.cancelled.aborted) state.latestPlace = place;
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
  const failure = status === 0 ? faults.pop() : new ExitFailure(status, place);
  for (const fault of faults) step.log.write(fault.message, "error");
  await sayWhatHappened(step, status !== 0);
  if (failure) throw failure;
}

async function sayWhatHappened({ frame, log }: RunningStep, hasFailed: boolean): Promise<void> {
  for (const line of (await frame.job.machine.afterStep?.(hasFailed)) ?? []) log.write(line);
}
