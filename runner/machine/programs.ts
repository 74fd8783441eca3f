// The programs that the runner itself starts, outside any job.
import { delimiter } from "node:path";
import type { Variables } from "./machine.ts";

export const IS_ROOT: boolean = process.getuid?.() === 0;

export type ProgramOptions = { env?: Variables; signal?: AbortSignal };

/** An ordinary user's PATH often lacks the system's own folders. */
export function systemPath(): string {
  return [process.env.PATH, "/usr/sbin", "/sbin"].join(delimiter);
}

export function findProgram(name: string): string | undefined {
  return Bun.which(name, { PATH: systemPath() }) ?? undefined;
}

/** Returns what it printed, and throws its complaint if it fails. */
export async function runProgram(argv: string[], { env, signal }: ProgramOptions = {}): Promise<string> {
  const child = Bun.spawn(argv, { env, signal, stdin: "ignore", stderr: "pipe" });
  const [output, complaint] = await Promise.all([new Response(child.stdout).text(), new Response(child.stderr).text()]);
  const status = await child.exited;
  if (status !== 0) throw new Error(complaint.trim() || `${argv[0]} ended with exit status ${status}.`);
  return output.trim();
}

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
