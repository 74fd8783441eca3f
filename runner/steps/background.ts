// Steps that run beside the others. As on GitHub, what one did, its failure included, counts only once it is waited for.
import { allOf } from "../../src/common/words.ts";
import type { JobFailure, JobState } from "../job/state.ts";
import type { StepLog } from "../job/step-log.ts";
import { runStage } from "./run-step.ts";
import type { Frame, StepNode } from "./running-step.ts";

const MOST_AT_ONCE = 10;

export type BackgroundStep = {
  node: StepNode;
  log: StepLog;
  /** Its private copy of the job's state, and that state as it was when the copy was made. */
  own: Frame;
  before: Pick<JobState, "env" | "path" | "failure">;
  stop: AbortController;
  ended: Promise<void>;
};

export class Background {
  readonly #unjoined = new Set<BackgroundStep>();
  readonly #running = new Set<Promise<void>>();

  constructor(private readonly frame: Frame) {}

  start(node: StepNode, log: StepLog): BackgroundStep {
    const { state, steps, stopped, cancelled } = this.frame;
    const stop = new AbortController();
    cancelled.addEventListener("abort", () => stop.abort());
    const before = { env: { ...state.env }, path: state.path, failure: state.failure };
    const own: Frame = {
      ...this.frame,
      state: { ...state, env: { ...state.env } },
      steps: { ...steps },
      stopped: AbortSignal.any([stopped, stop.signal]),
    };
    const step = { node, log, own, before, stop, ended: this.#whenThereIsRoom(() => runStage(own, node, "main", log)) };
    this.#unjoined.add(step);
    return step;
  }

  /** Those with these ids that have not been waited for yet. With no ids, all of them. */
  find(ids?: string[]): BackgroundStep[] {
    const wanted = ids?.map((id) => id.toLowerCase());
    return [...this.#unjoined].filter(({ node }) => !wanted || wanted.includes(node.label.toLowerCase()));
  }

  /** Waits for the steps and takes over what they did. Returns how the first of them to have failed did so. */
  async join(steps: BackgroundStep[], log?: StepLog): Promise<JobFailure | undefined> {
    log?.write(
      steps.length > 0 ? `Waiting for ${allOf(steps.map((step) => step.log.name))}` : "Nothing is left to wait for.",
    );
    await Promise.all(steps.map(({ ended }) => ended));
    for (const step of steps) this.#merge(step);
    return steps.find(({ own, before }) => own.state.failure !== before.failure)?.own.state.failure;
  }

  #merge(step: BackgroundStep): void {
    const { state, steps } = this.frame;
    const { own, before, node } = step;
    for (const [name, value] of Object.entries(own.state.env)) if (before.env[name] !== value) state.env[name] = value;
    state.path = [...new Set([...own.state.path.filter((folder) => !before.path.includes(folder)), ...state.path])];
    state.checkouts = [...new Set([...state.checkouts, ...own.state.checkouts])];
    const result = own.steps[node.label];
    if (result) steps[node.label] = result;
    this.#unjoined.delete(step);
  }

  async #whenThereIsRoom(run: () => Promise<void>): Promise<void> {
    while (this.#running.size >= MOST_AT_ONCE) await Promise.race(this.#running);
    const running = run().finally(() => this.#running.delete(running));
    this.#running.add(running);
    await running;
  }
}
