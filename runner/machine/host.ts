import type { Folders } from "../job/folders.ts";
import { inherit } from "./inherited.ts";
import type { Command, Machine, Variables } from "./machine.ts";
import { Pipes } from "./pipes.ts";
import { Processes } from "./processes.ts";

/** Runs a job's processes directly, as the runner's own user. */
export class Host implements Machine {
  readonly kind = "host";
  readonly hasBash = Bun.which("bash") !== null;
  readonly ownFolders = [];
  readonly inherited: Variables;
  readonly #processes: Processes;
  readonly #pipes: Pipes;

  constructor(
    folders: Folders,
    passEnv: string[],
    readonly toolCache: string,
  ) {
    this.inherited = inherit(passEnv);
    this.#processes = new Processes(folders.name);
    this.#pipes = new Pipes(folders.scratch);
  }

  run(command: Command): Promise<number> {
    return this.#pipes.carry(command.onOutput, (pipe) =>
      this.#processes.run(command, pipe.writeEnd, command.interrupt),
    );
  }

  async handOver(): Promise<void> {}

  async close(): Promise<void> {
    this.#processes.killAll();
  }
}
