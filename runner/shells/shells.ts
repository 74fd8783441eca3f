// The shells that are open on one job's machine.
import type { Hooks } from "../hooks/hooks.ts";
import { helperFolder } from "../job/helpers.ts";
import type { Job } from "../job/job.ts";
import type { StepPlace } from "../machine/machine.ts";
import type { Frame } from "../steps/running-step.ts";
import { serveShell } from "./shell.ts";

/** `before` throws if there can be no shell now. `afterLast` is called whenever none is left open. */
export type ShellHost = { before(): Promise<void> | void; afterLast?(): void };

export class Shells {
  readonly #seen = new Set<string>();
  readonly #open = new Set<Promise<void>>();
  readonly #closing = new AbortController();

  constructor(
    private readonly frame: Frame,
    private readonly host: ShellHost,
  ) {}

  get areOpen(): boolean {
    return this.#open.size > 0;
  }

  /** Opens those of them that are new. */
  offer(ids: string[]): void {
    const { frame, host } = this;
    const prepare = async (): Promise<[Job, StepPlace]> => {
      await host.before();
      return [frame.job, placeOfShell(frame)];
    };
    for (const id of ids) {
      if (this.#seen.has(id) || this.#closing.signal.aborted) continue;
      this.#seen.add(id);
      const shell = serveShell(id, prepare, { client: frame.job.client, closing: this.#closing.signal }).then(() => {
        this.#open.delete(shell);
        if (!this.areOpen && !this.#closing.signal.aborted) host.afterLast?.();
      });
      this.#open.add(shell);
    }
  }

  async allClosed(): Promise<void> {
    while (this.areOpen) await Promise.all(this.#open);
  }

  /** No more are opened. `reason` is for those who are still inside. */
  close(reason: string): Promise<void> {
    this.#closing.abort(new Error(reason));
    return this.allClosed();
  }
}

/** That of the step which failed the job, or else of the latest. */
function placeOfShell({ job, state }: Frame): StepPlace {
  const { inherited } = job.machine;
  const PATH = [...state.path, helperFolder(job), inherited.PATH].join(":");
  const beforeAnyStep = { directory: job.folders.workspace, env: { ...inherited, ...state.env, PATH } };
  return state.failure?.place ?? state.latestPlace ?? beforeAnyStep;
}

/** An operator who chooses what may run here has to allow shells too, since whatever is typed in one runs. */
export function whyNoShells({ settings, assignment }: Job, hooks: Hooks): string | undefined {
  if (settings.shells !== undefined) return settings.shells ? undefined : "This runner has shells turned off.";
  const advice = "so it opens no shells unless its operator sets shells = true.";
  const isSigned = assignment.requires_signature || settings.require_signatures || settings.step_keys;
  if (isSigned) return `This runner takes only signed jobs, ${advice}`;
  return hooks.judgingStage && `This job is subject to a ${hooks.judgingStage} hook, ${advice}`;
}
