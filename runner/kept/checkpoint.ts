// How a job stood just before the step that failed it, which is what a later attempt needs to start from there.
import { allOf } from "../../src/common/words.ts";
import { flattenSteps } from "../../src/workflow/schema/steps.ts";
import type { JobState } from "../job/state.ts";
import type { Variables } from "../machine/machine.ts";
import { latestProcessStart, type ProcessStart, startedAfter } from "../machine/process-list.ts";
import { statusOf } from "../steps/frame.ts";
import type { Frame, StepNode } from "../steps/running-step.ts";
import type { Program } from "../steps/sequence.ts";

export type Checkpoint = Program &
  Pick<JobState, "path" | "matchers" | "checkouts"> & {
    /** Only what hooks and steps have set. The workflow's own `env` is evaluated again, with the secrets of the time. */
    env: Variables;
    results: Frame["steps"];
    started: StepNode[];
    awaitsCheckout: boolean;
  };

export const NO_FAILED_STEP =
  "It failed outside the order of its own steps: in its set-up, a background or post step, or a hook.";

export class Checkpoints {
  /** Why no attempt can start from a step. */
  obstacle: string | undefined = NO_FAILED_STEP;
  #latest: Checkpoint | undefined;
  #hasBackground = false;
  #starts: { first: ProcessStart; latest: ProcessStart } | undefined;
  #hasStopped = false;
  readonly #untouched: Map<StepNode, StepNode>;

  constructor(
    private readonly frame: Frame,
    private readonly program: Program,
  ) {
    this.#untouched = new Map(program.nodes.map((node) => [node, cloneNode(node)]));
  }

  /** The steps that had run are as they ended, and the others as they were before they began. */
  get latest(): Checkpoint | undefined {
    const checkpoint = this.#latest;
    if (!checkpoint || this.obstacle) return undefined;
    const pending = new Set(flattenSteps(checkpoint.steps.slice(checkpoint.index)));
    const restore = (node: StepNode): StepNode => (pending.has(node.step) && this.#untouched.get(node)) || node;
    return { ...checkpoint, nodes: checkpoint.nodes.map(restore), started: checkpoint.started.map(restore) };
  }

  beforeStep(index: number, hasBackground: boolean): void {
    const { state, steps, started } = this.frame;
    if (!statusOf(this.frame).success) this.#hasStopped = true;
    if (this.#hasStopped) return;
    const latest = latestProcessStart();
    this.#starts = { first: this.#starts?.first ?? latest, latest };
    this.#hasBackground = hasBackground;
    this.#latest = {
      ...this.program,
      index,
      env: Object.fromEntries(Object.entries(state.env).filter(([name, value]) => state.writtenEnv[name] !== value)),
      path: state.path,
      matchers: state.matchers.copy(),
      checkouts: state.checkouts,
      results: { ...steps },
      started: [...started],
      awaitsCheckout: state.onCheckout.length > 0,
    };
  }

  /** Later steps may stop what the earlier ones left running, so that is looked for now. */
  async afterStep(): Promise<void> {
    const starts = this.#starts;
    if (this.#hasStopped || !starts || statusOf(this.frame).success) return;
    this.#hasStopped = true;
    const processes = await this.frame.job.machine.processes().catch(() => []);
    const left = processes.filter((each) => startedAfter(each, starts.first) && !startedAfter(each, starts.latest));
    const names = [...new Set(left.map(({ name }) => name))].slice(0, 5);
    if (this.#hasBackground) this.obstacle = "An earlier step was running in the background, and ended with the job.";
    else if (names.length > 0) this.obstacle = `Earlier steps left ${allOf(names)} running, which ended with the job.`;
    else this.obstacle = undefined;
  }
}

function cloneNode(node: StepNode): StepNode {
  const clones = new Map(node.children.map((child) => [child, cloneNode(child)]));
  const started = new Set([...node.inner.started].map((child) => clones.get(child) ?? child));
  const inner = { steps: { ...node.inner.steps }, started };
  return { ...node, state: { ...node.state }, children: [...clones.values()], inner };
}
