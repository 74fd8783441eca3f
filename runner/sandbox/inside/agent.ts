// The first process in a sandbox. It starts the job's commands there, exactly as the runner does on the host.
import { closeSync, constants, openSync } from "node:fs";
import { answerRequests } from "../../machine/answer-requests.ts";
import type { Launch } from "../../machine/machine.ts";
import { Processes } from "../../machine/processes.ts";

/** A command is known by the pipe that it writes to. */
export type AgentRequest = { pipe: string } & ({ action: "run"; launch: Launch } | { action: "interrupt" });

export function serveAsAgent(): Promise<never> {
  const processes = new Processes("sandbox");
  const interrupts = new Map<string, AbortController>();
  return answerRequests<AgentRequest>(async (request) => {
    if (request.action === "interrupt") {
      interrupts.get(request.pipe)?.abort();
      return 0;
    }
    const output = openPipe(request.pipe);
    const interrupt = new AbortController();
    interrupts.set(request.pipe, interrupt);
    try {
      return await processes.run(request.launch, output, interrupt.signal);
    } finally {
      interrupts.delete(request.pipe);
      closeSync(output);
    }
  });
}

/**
 * Throws if nothing reads it. A runner that was killed while the sandbox was assembled leaves such a request behind, and
 * a plain open would wait for a reader for ever.
 */
function openPipe(path: string): number {
  const probe = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
  try {
    return openSync(path, constants.O_WRONLY);
  } finally {
    closeSync(probe);
  }
}
