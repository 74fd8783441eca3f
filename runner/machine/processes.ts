import { statSync } from "node:fs";
import type { Subprocess } from "bun";
import { messageOf } from "../../src/common/refusal.ts";
import { sendSignal } from "../../src/common/send-signal.ts";
import { endsWithin } from "../../src/common/time.ts";
import { quote } from "../../src/common/words.ts";
import type { Launch } from "./machine.ts";
import { HAS_PROC, listProcesses, type ProcessInfo, readOf } from "./process-list.ts";

/** GitHub's name for the mark by which a job's processes are found. */
export const TRACKING_VARIABLE = "RUNNER_TRACKING_ID";
const HAS_PATH = /(^|\0)PATH=/;
// A process may start another between being listed and being killed.
const MOST_ROUNDS = 10;

/** Each signal, and how long the process then has before the next. */
const ESCALATION = [
  ["SIGINT", 7500],
  ["SIGTERM", 2500],
  ["SIGKILL", 0],
] as const;

/** Starts one job's processes as children of this one, and ends them. */
export class Processes {
  readonly #groups = new Set<number>();

  constructor(private readonly trackingId: string) {}

  async run(launch: Launch, output: number, interrupt: AbortSignal): Promise<number> {
    const child = this.#start(launch, output);
    this.#groups.add(child.pid);
    // The whole group, as a terminal would: a shell does not act on SIGINT while its command is running.
    const status = await interruptible(child.exited, interrupt, (name) => sendSignal(-child.pid, name));
    if (!isAlive(-child.pid)) this.#groups.delete(child.pid);
    return status;
  }

  list(): ProcessInfo[] {
    return listTracked(this.trackingId, new Set(this.#groups));
  }

  killAll(): void {
    if (HAS_PROC) killTracked(this.trackingId, this.#groups);
    else for (const group of this.#groups) sendSignal(-group, "SIGKILL");
    // A kept machine outlasts them, and their numbers may be given to other processes.
    this.#groups.clear();
  }

  #start({ argv: [name = "", ...parameters], directory: cwd, env: stepEnv }: Launch, output: number): Subprocess {
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error(`The working directory ${cwd} does not exist.`);
    }
    const program = Bun.which(name, { PATH: stepEnv.PATH, cwd }) ?? Bun.which(name);
    if (!program) throw new Error(`${quote(name)} is not on this runner's PATH. Install it, or choose another.`);

    const env = { [TRACKING_VARIABLE]: this.trackingId, ...stepEnv };
    try {
      return Bun.spawn([program, ...parameters], { cwd, env, stdio: ["ignore", output, output], detached: true });
    } catch (error) {
      const isTooBig = (error as NodeJS.ErrnoException).code === "E2BIG";
      const cause = isTooBig ? "an environment variable is over 128 KiB. Pass the value in a file" : messageOf(error);
      throw new Error(`Could not start ${program}: ${cause}.`);
    }
  }
}

/**
 * Waits for a process. After an interrupt it is sent ever harsher signals, and last of all SIGKILL for its children.
 */
export async function interruptible(
  exited: Promise<number>,
  interrupt: AbortSignal,
  send: (name: NodeJS.Signals) => unknown,
): Promise<number> {
  const escalate = async (): Promise<void> => {
    for (const [name, grace] of ESCALATION) {
      await send(name);
      if (await endsWithin(grace, exited)) return;
    }
  };
  if (interrupt.aborted) void escalate();
  interrupt.addEventListener("abort", escalate);
  const status = await exited;
  interrupt.removeEventListener("abort", escalate);
  if (interrupt.aborted) await send("SIGKILL");
  return status;
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

export function killTracked(trackingId: string, groups: Iterable<number> = []): void {
  const ownGroups = new Set(groups);
  killListed(() => listTracked(trackingId, ownGroups));
}

/** Returns whether it came to the end of them. */
export function killListed(list: () => ProcessInfo[]): boolean {
  const killed = new Set<number>();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const targets = list().filter(({ pid }) => !killed.has(pid));
    if (targets.length === 0) return true;
    for (const { pid } of targets) sendSignal(pid, "SIGKILL");
    for (const { pid } of targets) killed.add(pid);
  }
  return false;
}

/**
 * As on GitHub, those that carry the job's mark, so that a process which has cleared or changed it lives on. One that has
 * written its title over its environment, as databases do, goes with its group. Linux only.
 */
function listTracked(trackingId: string, ownGroups: Set<number>): ProcessInfo[] {
  const mark = `${TRACKING_VARIABLE}=${trackingId}\0`;
  const all = listProcesses().map((each) => ({ ...each, environment: readOf(each.pid, "environ") }));
  for (const { group, environment } of all) if (environment.includes(mark)) ownGroups.add(group);
  return all.filter(({ group, environment }) => {
    return environment.includes(mark) || (ownGroups.has(group) && !HAS_PATH.test(environment));
  });
}
