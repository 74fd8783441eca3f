// Puts a failed job's machine to sleep, and works out whether a later attempt could start from the failed step.
import { allOf } from "../../src/common/words.ts";
import type { KeptMachine } from "../../src/protocol/shells.ts";
import type { Hooks } from "../hooks/hooks.ts";
import type { Job } from "../job/job.ts";
import { NO_MACHINE } from "../machine/machine.ts";
import type { Frame } from "../steps/running-step.ts";
import { failedStepOf, type KeptState } from "./carry-on.ts";
import { type Checkpoints, NO_FAILED_STEP } from "./checkpoint.ts";

export async function putToSleep({ machine, containers }: Job): Promise<void> {
  await machine.sleep();
  await containers?.stopAll();
}

/** Nothing if the job had no machine, or has broken it. */
export async function putAway(
  frame: Frame,
  hooks: Hooks,
  checkpoints: Checkpoints | undefined,
): Promise<{ keptState: KeptState; description: KeptMachine } | undefined> {
  const { job } = frame;
  if (job.machine === NO_MACHINE) return undefined;
  try {
    await putToSleep(job);
  } catch {
    return undefined;
  }
  const obstacle = whyOnlyWhole(frame, hooks) ?? (checkpoints ? checkpoints.obstacle : NO_FAILED_STEP);
  const checkpoint = obstacle ? undefined : checkpoints?.latest;
  const step = checkpoint && job.journal.sentence(failedStepOf(checkpoint));
  return {
    keptState: { frame, hooks, checkpoint },
    description: { step, obstacle: obstacle && job.journal.sentence(obstacle) },
  };
}

function whyOnlyWhole({ state }: Frame, { judgingStage }: Hooks): string | undefined {
  const services = Object.keys(state.context.services);
  if (services.length > 0) return `Its services (${allOf(services)}) ended with it, and their data is lost.`;
  return judgingStage && `Its ${judgingStage} hook has to see each attempt from the start.`;
}
