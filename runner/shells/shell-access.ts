// Shells in a job that is running, and the job's waiting for them.
import { messageOf } from "../../src/common/refusal.ts";
import { MINUTE, pause } from "../../src/common/time.ts";
import { count } from "../../src/common/words.ts";
import { LONGEST_HOLD } from "../../src/protocol/shells.ts";
import type { StepLog } from "../job/step-log.ts";
import { NO_MACHINE } from "../machine/machine.ts";
import type { Frame } from "../steps/running-step.ts";
import { Shells } from "./shells.ts";

/** Tells the server why the job waits, and stops its clock, until the result is disposed of. */
export type Suspend = (reason: string) => Promise<AsyncDisposable>;

export class ShellAccess {
  readonly shells: Shells;
  /** The job had failed and was being held when it was cancelled, which is how a hold is ended early. */
  wasReleased = false;
  #isSetUp = false;
  #hasHeld = false;
  #timeLeft = LONGEST_HOLD;

  constructor(
    private readonly frame: Frame,
    readonly refusal: string | undefined,
    private readonly suspend: Suspend,
  ) {
    const before = (): void => {
      if (refusal) throw new Error(refusal);
      if (!this.#isSetUp) throw new Error("The job is still being set up. Try again in a moment.");
    };
    this.shells = new Shells(frame, { before });
  }

  /** By now the operator's hooks have had their say. */
  admit(): void {
    this.#isSetUp = this.frame.job.machine !== NO_MACHINE;
  }

  /** Waits while somebody is inside. A job that is to be held also waits at its failure for somebody to come. */
  async wait(addLog: (name: string) => StepLog): Promise<void> {
    const { job, state } = this.frame;
    const minutes = state.failure && !this.#hasHeld ? job.assignment.hold_minutes : undefined;
    if (!this.#isSetUp || job.cancelled.aborted || !(minutes || this.shells.areOpen)) return;
    this.#hasHeld ||= minutes !== undefined;
    const log = addLog(minutes ? "Hold for a shell" : "Wait for the shell to close");
    if (this.refusal) return log.finish("skipped", this.refusal);

    const held = `It is held for a shell, for ${count(minutes ?? 0, "minute")} or until it is cancelled.`;
    const reason = minutes ? `${state.failure?.reason} ${held}` : "It goes on when the shell in it has closed.";
    log.start();
    log.write(reason);
    try {
      await using _ = await this.suspend(reason);
      await this.#stay(minutes ?? 0);
    } catch (error) {
      log.write(messageOf(error), "warning");
    }
    this.wasReleased ||= state.failure !== undefined && job.cancelled.aborted;
    log.finish("succeeded");
  }

  async #stay(minutes: number): Promise<void> {
    const startedAt = performance.now();
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, this.frame.job.cancelled]);
    const left = pause(minutes * MINUTE, signal).then(() => this.shells.allClosed());
    await Promise.race([left, pause(this.#timeLeft, signal)]);
    over.abort();
    this.#timeLeft -= performance.now() - startedAt;
  }
}
