// The programs that the runner itself starts, outside any job.
import { delimiter } from "node:path";
import { supervise } from "../../src/common/supervise.ts";
import { MINUTE, SECOND } from "../../src/common/time.ts";
import { IMAGE_PROGRAMS } from "../../src/protocol/programs.ts";
import type { Variables } from "./machine.ts";

export const IS_ROOT: boolean = process.getuid?.() === 0;

const USUAL_TIMEOUT = 10 * MINUTE;

/** After `timeout` milliseconds, or as soon as the signal fires, the program is ended with all that it has started. */
export type ProgramOptions = { env?: Variables; signal?: AbortSignal; timeout?: number };

/** An ordinary user's PATH often lacks the system's own folders. */
export function systemPath(): string {
  return [process.env.PATH, "/usr/sbin", "/sbin"].join(delimiter);
}

export function findProgram(name: string): string | undefined {
  return Bun.which(name, { PATH: systemPath() }) ?? undefined;
}

export function findImagePrograms(): Record<string, boolean> {
  return Object.fromEntries(IMAGE_PROGRAMS.map((name) => [name, findProgram(name) !== undefined]));
}

/** Returns what it printed, and throws its complaint if it fails. */
export async function runProgram(argv: string[], options: ProgramOptions = {}): Promise<string> {
  const { env, signal, timeout = USUAL_TIMEOUT } = options;
  const child = Bun.spawn(argv, { env, stdin: "ignore", stderr: "pipe", detached: true });
  const supervisor = supervise(child, timeout, signal);
  const ended = Promise.all([new Response(child.stdout).text(), new Response(child.stderr).text(), child.exited]);
  // A daemon that has left the program's group may keep its output open.
  const result = await Promise.race([ended, supervisor.killed]).finally(supervisor.release);
  if (supervisor.isOverdue)
    throw new Error(`${argv[0]} was stopped, because it took over ${timeout / SECOND} seconds.`);
  if (!result) throw new Error(`${argv[0]} was stopped.`);
  const [output, complaint, status] = result;
  if (status !== 0) throw new Error(complaint.trim() || `${argv[0]} ended with exit status ${status}.`);
  return output.trim();
}

/** Waits for a child that was spawned `detached`, and ends its process group if that takes too long. */
export function exitWithin(child: { pid: number; exited: Promise<number> }, timeout = USUAL_TIMEOUT): Promise<number> {
  return child.exited.finally(supervise(child, timeout).release);
}

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
