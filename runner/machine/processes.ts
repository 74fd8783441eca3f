import { existsSync, readdirSync, readFileSync } from "node:fs";
import type { Subprocess } from "bun";
import { pause } from "../../src/common/time.ts";

/** GitHub's name for the mark by which a job's processes are found. */
export const TRACKING_VARIABLE = "RUNNER_TRACKING_ID";

/** Each signal, and how long the process then has before the next. */
const ESCALATION = [
  ["SIGINT", 7500],
  ["SIGTERM", 2500],
  ["SIGKILL", 0],
] as const;

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has already gone.
  }
}

/** Signals the whole group, as a terminal would: a shell does not act on SIGINT while its command is running. */
export async function stopGently(child: Subprocess): Promise<void> {
  const exited = new AbortController();
  void child.exited.then(() => exited.abort());
  for (const [name, grace] of ESCALATION) {
    if (exited.signal.aborted) return;
    signal(-child.pid, name);
    await pause(grace, exited.signal);
  }
}

/** Kills what carries the job's mark, which finds the processes that left their group. Linux only. */
export function killTracked(trackingId: string): void {
  const mark = `${TRACKING_VARIABLE}=${trackingId}\0`;
  const pids = existsSync("/proc/self/environ") ? readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];
  for (const pid of pids) {
    try {
      if (readFileSync(`/proc/${pid}/environ`).includes(mark)) signal(Number(pid), "SIGKILL");
    } catch {
      // It has gone, or is another user's.
    }
  }
}
