export type Command = {
  argv: string[];
  directory: string;
  env: Record<string, string>;
  /** Receives standard output and standard error as one stream, in order. The process waits while this does. */
  onOutput: (output: AsyncIterable<Uint8Array>) => Promise<void>;
  /** Asks the process to stop, and then makes it. */
  interrupt: AbortSignal;
};

/** Where one job's processes run. It is opened before the first step, and closed after the last. */
export type Machine = {
  /** Resolves to the exit status. What the process left in the background goes on running. */
  run(command: Command): Promise<number>;
  /** Ends every process that the job started. */
  close(): Promise<void>;
};
