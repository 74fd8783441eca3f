import { messageOf } from "../../src/common/refusal.ts";
import type { Equipment } from "../equipment.ts";
import { removeJobsFiles } from "../survey.ts";
import type { JobRoot } from "./folders.ts";

/** The folders of finished jobs, which are removed while the runner reports and takes its next job. */
export class Removals {
  readonly #pending = new Set<Promise<void>>();

  constructor(
    private readonly equipment: Equipment,
    private readonly say: (line: string) => void,
  ) {}

  start(folder: JobRoot): void {
    const removal = removeJobsFiles(this.equipment, folder)
      .catch((error) => this.say(`The folder ${folder.name} is left for the runner's next start: ${messageOf(error)}`))
      .finally(() => this.#pending.delete(removal));
    this.#pending.add(removal);
  }

  /** So that jobs cannot fill the disk faster than it is cleared. */
  async fewerThan(most: number): Promise<void> {
    while (this.#pending.size >= most) await Promise.race(this.#pending);
  }
}
