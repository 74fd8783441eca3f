// One failed job's machine. It sleeps, wakes while somebody has a shell on it, and goes when the server says so.
import { messageOf } from "../../src/common/refusal.ts";
import { KIB } from "../../src/common/sizes.ts";
import { awakeTimeout, SECOND } from "../../src/common/time.ts";
import type { MachineReply } from "../../src/protocol/shells.ts";
import type { Job } from "../job/job.ts";
import { LONGEST_SILENCE } from "../job/lease.ts";
import { runProgram } from "../machine/programs.ts";
import { Shells } from "../shells/shells.ts";
import type { KeptState } from "./carry-on.ts";
import { putToSleep } from "./put-away.ts";

const LONGEST_FAREWELL = 2 * SECOND;

// A job may have closed some of its folders, and the rest still counts.
const MEASURE = 'du -sk "$0" 2> /dev/null | cut -f1';

export type KeeperEvents = { onMeasured(): void; onUnwanted(reason: string): void };

export class KeptMachine {
  /** On the disk, as last measured. */
  bytes = 0;
  readonly shells: Shells;
  readonly #released = new AbortController();
  #isAwake = false;
  /** Sleeping and waking take turns. */
  #changes: Promise<void> = Promise.resolve();

  constructor(
    readonly keptState: KeptState,
    private readonly events: KeeperEvents,
  ) {
    const afterLast = (): void => this.#guard(this.#setAwake(false).then(() => this.#measure()));
    this.shells = new Shells(keptState.frame, { before: () => this.#setAwake(true), afterLast });
    this.#guard(this.#poll());
    this.#guard(this.#measure());
  }

  get job(): Job {
    return this.keptState.frame.job;
  }

  /** Leaves it asleep, with nobody on it. A server that does not hear of it works the same out from the silence. */
  async release(reason: string): Promise<void> {
    this.#released.abort();
    await this.shells.close(`The job's machine has gone: ${reason}`);
    const retries = { signal: AbortSignal.timeout(LONGEST_FAREWELL) };
    await Promise.allSettled([this.#setAwake(false), this.job.client.call("machine/release", { reason }, retries)]);
  }

  #guard(work: Promise<void>): void {
    work.catch((error) => this.#released.signal.aborted || this.events.onUnwanted(messageOf(error)));
  }

  #setAwake(isAwake: boolean): Promise<void> {
    this.#changes = this.#changes.then(async () => {
      if (isAwake === this.#isAwake) return;
      this.#isAwake = isAwake;
      await (isAwake ? this.job.machine.wake() : putToSleep(this.job));
    });
    return this.#changes;
  }

  async #poll(): Promise<void> {
    const timeout = this.job.assignment.lease_seconds * SECOND;
    for (let shells: string[] = []; ; ) {
      using silence = awakeTimeout(LONGEST_SILENCE);
      const signal = AbortSignal.any([this.#released.signal, silence.signal]);
      const reply = await this.job.client.call<MachineReply>("machine", { shells }, { signal, timeout });
      if (!reply.keep) return this.events.onUnwanted("its time was up.");
      ({ shells } = reply);
      this.shells.offer(shells);
    }
  }

  async #measure(): Promise<void> {
    const { equipment, folders, containers } = this.job;
    const argv = [...(equipment.sandbox?.ids.asOwner ?? []), "sh", "-c", MEASURE, folders.root];
    const onDisk = Number(await runProgram(argv, { signal: this.#released.signal })) * KIB;
    this.bytes = onDisk + ((await containers?.bytesWritten()) ?? 0);
    this.events.onMeasured();
  }
}
