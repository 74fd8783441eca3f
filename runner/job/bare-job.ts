import { join } from "node:path";
import type { Assignment } from "../../src/protocol/messages.ts";
import type { Capability } from "../../src/workflow/schema/plugin.ts";
import type { Client } from "../client.ts";
import type { Equipment } from "../equipment.ts";
import type { Launch, Machine } from "../machine/machine.ts";
import type { RunnerSettings } from "../settings.ts";
import type { Folders } from "./folders.ts";
import type { Journal } from "./journal.ts";

/** `shell` is how to start a shell on the job's machine, in the folder and environment of the step that failed. */
export type FailureHandler = (stepName: string, shell: Launch) => Promise<void>;

/** A job without its container engine, which is itself made from one. */
export type BareJob = Readonly<{
  assignment: Assignment;
  settings: RunnerSettings;
  equipment: Equipment;
  client: Client;
  journal: Journal;
  folders: Folders;
  /** `NO_MACHINE` during the first part of set-up. `openMachine` returns the job with its own. */
  machine: Machine;
  /** The job was cancelled or ran out of time. Steps whose `if` allows it still run. */
  cancelled: AbortSignal;
  /** No more steps may run, as after a forced cancellation. The hooks that tidy up still do. */
  stopped: AbortSignal;
  /** Nothing more may run at all. */
  abandoned: AbortSignal;
  /** What is undone when its machine goes, last first. A failed job's may be kept for a while. */
  cleanUp: AsyncDisposableStack;
  /** What is given up as soon as its processes have ended. */
  whenIdle: DisposableStack;
  /** Only under `reviewos exec`. */
  local?: LocalRun;
}>;

export type LocalRun = {
  /** Stands for the server, whose address differs every time. */
  workingTree: string;
  /** For the one thing that its user has to hear from the runner: that there is no sandbox. */
  warn: (line: string) => void;
  /** Called when a step's process has failed the job, while everything is still in place. */
  onFailure?: FailureHandler;
  /** Repositories that are on this machine and the job's to read, by full name. They need no mirror. */
  gitDirectories: Map<string, string>;
};

export function isIsolated({ machine }: BareJob): boolean {
  return machine.kind !== "host";
}

export function isGranted({ assignment }: Pick<BareJob, "assignment">, capability: Capability): boolean {
  return assignment.trusted && assignment.plugins.some(({ requires }) => requires.includes(capability));
}

export function eventPath({ temp }: Folders): string {
  return join(temp, "_github_workflow", "event.json");
}
