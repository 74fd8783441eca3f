import { delimiter } from "node:path";
import type { Folders } from "../job/folders.ts";
import type { RunnerSettings } from "../settings.ts";
import { inherit } from "./inherited.ts";
import type { Command, Machine, Variables } from "./machine.ts";
import { Pipes } from "./pipes.ts";
import type { ProcessInfo } from "./process-list.ts";
import { Processes } from "./processes.ts";
import { machinePath, toolchainVariables } from "./toolchains.ts";

/** Runs a job's processes directly, as the runner's own user. */
export class Host implements Machine {
  readonly kind = "host";
  readonly hasBash = Bun.which("bash") !== null;
  readonly ownFolders = [];
  readonly toolCache: string;
  readonly inherited: Variables;
  readonly #processes: Processes;
  readonly #pipes: Pipes;

  constructor(folders: Folders, { pass_env, share_home, tool_cache }: RunnerSettings) {
    const ownHome = share_home ? {} : { ...toolchainVariables(), HOME: folders.home };
    this.inherited = { ...inherit(pass_env), PATH: machinePath().join(delimiter), ...ownHome };
    this.toolCache = tool_cache;
    this.#processes = new Processes(folders.name);
    this.#pipes = new Pipes(folders.scratch);
  }

  run(command: Command): Promise<number> {
    return this.#pipes.carry(command.onOutput, (pipe) =>
      this.#processes.run(command, pipe.writeEnd, command.interrupt),
    );
  }

  enter(): string[] {
    return [];
  }

  async handOver(): Promise<void> {}

  async processes(): Promise<ProcessInfo[]> {
    return this.#processes.list();
  }

  async sleep(): Promise<void> {
    this.#processes.killAll();
  }

  async wake(): Promise<void> {}

  close(): Promise<void> {
    return this.sleep();
  }
}
