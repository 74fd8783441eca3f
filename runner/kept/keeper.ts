// The machines that a runner keeps, within its budget. None of them counts against its capacity.
import { statfsSync } from "node:fs";
import { messageOf } from "../../src/common/refusal.ts";
import { byteSize, MIB } from "../../src/common/sizes.ts";
import type { Job } from "../job/job.ts";
import type { Removals } from "../job/removals.ts";
import type { RunnerSettings } from "../settings.ts";
import type { KeptState } from "./carry-on.ts";
import { KeptMachine } from "./kept-machine.ts";

// Each has a stopped process of some tens of megabytes, and a request open.
const MOST_MACHINES = 20;
// New jobs come first.
const LEAST_FREE_BYTES = 2048 * MIB;

export class Keeper {
  /** By their jobs' ids, oldest first. */
  readonly #machines = new Map<number, KeptMachine>();
  readonly #discards = new Set<Promise<void>>();

  constructor(
    private readonly settings: RunnerSettings,
    private readonly removals: Removals,
    private readonly say: (line: string) => void,
  ) {}

  get hasVisitors(): boolean {
    return this.#machines.values().some(({ shells }) => shells.areOpen);
  }

  add(keptState: KeptState): void {
    const { id } = keptState.frame.job.assignment;
    const events = { onMeasured: () => this.makeRoom(), onUnwanted: (reason: string) => this.#drop(id, reason) };
    this.#machines.set(id, new KeptMachine(keptState, events));
  }

  /** For an attempt that carries on from the job with this id. Nothing if its machine has gone. */
  async take(id: number): Promise<KeptState | undefined> {
    const machine = this.#machines.get(id);
    this.#machines.delete(id);
    await machine?.release("a later attempt has taken it over.");
    return machine?.keptState;
  }

  /** The oldest go first, but not while somebody is on them. */
  makeRoom(): void {
    if (this.#machines.size === 0) return;
    const budget = this.settings.keep_mib * MIB;
    const limit = `the ${byteSize(budget)} that its runner keeps (keep_mib).`;
    const idle = (): [number, KeptMachine][] => [...this.#machines].filter(([, { shells }]) => !shells.areOpen);
    for (const [id, { bytes }] of idle())
      if (bytes > budget) this.#drop(id, `it took ${byteSize(bytes)}, over ${limit}`);

    const disk = statfsSync(this.settings.work);
    let shortage = LEAST_FREE_BYTES - disk.bavail * disk.bsize;
    for (const [id, { bytes }] of idle()) {
      const total = this.#machines.values().reduce((sum, machine) => sum + machine.bytes, 0);
      if (shortage > 0) this.#drop(id, "its runner's disk was nearly full.");
      else if (total > budget) this.#drop(id, `later failures needed ${limit}`);
      else if (this.#machines.size > MOST_MACHINES)
        this.#drop(id, `its runner keeps only the latest ${MOST_MACHINES}.`);
      shortage -= bytes;
    }
  }

  async dropAll(): Promise<void> {
    for (const id of this.#machines.keys()) this.#drop(id, "its runner was stopped.");
    await Promise.all(this.#discards);
  }

  #drop(id: number, reason: string): void {
    const machine = this.#machines.get(id);
    if (!machine) return;
    this.#machines.delete(id);
    const discarding = machine
      .release(reason)
      .then(() => discardMachine(machine.job, this.removals))
      .catch((error) => this.say(`A kept machine was not closed cleanly: ${messageOf(error)}`))
      .finally(() => this.#discards.delete(discarding));
    this.#discards.add(discarding);
  }
}

export async function discardMachine(
  { cleanUp, folders }: Pick<Job, "cleanUp" | "folders">,
  removals: Removals,
): Promise<void> {
  try {
    await cleanUp.disposeAsync();
  } finally {
    removals.start(folders);
  }
}
