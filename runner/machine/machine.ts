import { NEVER } from "../../src/common/time.ts";
import type { ProcessInfo } from "./process-list.ts";

export type Variables = Record<string, string>;

export type Launch = { argv: string[]; directory: string; env: Variables };

/** Where and with what a step's process ran. */
export type StepPlace = Omit<Launch, "argv">;

export type Command = Launch & {
  /** Receives standard output and standard error as one stream, in order. The process waits while this does. */
  onOutput: (output: AsyncIterable<Uint8Array>) => Promise<void>;
  /** Asks the process to stop, and then makes it. */
  interrupt: AbortSignal;
};

/**
 * Where one job's processes run. It is opened before the first hook, and closed after the last. A failed job's may
 * be kept instead: it then sleeps, and is woken for each shell and for an attempt that carries on.
 */
export type Machine = {
  kind: "host" | "sandbox" | "container";
  /** What every process starts with, `PATH` and `HOME` among them. */
  inherited: Variables;
  hasBash: boolean;
  /** Where setup actions look for tools, as the job sees it. */
  toolCache: string;
  /** The folders of the runner's disk that an isolated job writes in, and where it sees them. The innermost is last. */
  ownFolders: Mount[];
  /** Resolves to the exit status. What the process left in the background goes on running. */
  run(command: Command): Promise<number>;
  /** Called after each step's process. Returns what the step's log should say of it. */
  afterStep?(hasFailed: boolean): Promise<string[]>;
  /** From now on, nothing that is installed here is saved for other jobs. */
  stopSavingTools?(): void;
  /** Goes in front of a command that is to run here with the streams of its caller. */
  enter(hasTerminal: boolean): string[];
  processes(): Promise<ProcessInfo[]>;
  /** Ends every process that the job started, and keeps its files. */
  sleep(): Promise<void>;
  wake(): Promise<void>;
  /** Makes what the runner has written in a folder the job's own. */
  handOver(folder: string): Promise<void>;
  /** Ends every process that the job started. */
  close(): Promise<void>;
};

/** A job's machine until its own is open, so that a failure to open that can never leave a step on the host. */
export const NO_MACHINE: Machine = {
  kind: "host",
  inherited: {},
  hasBash: false,
  toolCache: "",
  ownFolders: [],
  run: () => Promise.reject(new Error("The job has nowhere to run.")),
  enter: () => [],
  processes: async () => [],
  async sleep() {},
  async wake() {},
  async handOver() {},
  async close() {},
};

const MOST_CAPTURED = 16 * 1024;

export type CommandOptions = Partial<Omit<Command, "argv" | "onOutput">>;

/** Runs a command of the runner's own in the machine, and returns the end of what it printed. */
export async function capture(
  machine: Machine,
  argv: string[],
  { directory = "/", env, interrupt = NEVER }: CommandOptions = {},
): Promise<{ status: number; output: string }> {
  let output = "";
  const onOutput = async (stream: AsyncIterable<Uint8Array>): Promise<void> => {
    const decoder = new TextDecoder();
    for await (const bytes of stream) output = (output + decoder.decode(bytes, { stream: true })).slice(-MOST_CAPTURED);
  };
  const status = await machine.run({ argv, directory, env: { ...machine.inherited, ...env }, onOutput, interrupt });
  return { status, output: output.trim() };
}

/** As `capture`, but throws what the command printed if it fails. */
export async function perform(machine: Machine, argv: string[], options?: CommandOptions): Promise<string> {
  const { status, output } = await capture(machine, argv, options);
  if (status !== 0) throw new Error(output || `${argv[0]} ended with exit status ${status}.`);
  return output;
}

export type Mount = { source: string; target: string; isWritable?: boolean };
