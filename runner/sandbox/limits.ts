// Limits on a sandbox's processes and memory, so that no step can take the runner or the server down.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { totalmem } from "node:os";
import { basename, dirname, join } from "node:path";
import { byteSize, MIB } from "../../src/common/sizes.ts";
import type { RunnerSettings } from "../settings.ts";

const CONTROLLERS = ["memory", "pids", "cpu"];
const USUAL_MOST_PROCESSES = 8192;
/** The runner's own processes move here, because a group of version 2 cannot have both processes and limited children. */
const RUNNERS_GROUP = "reviewos-runner";

/** A control group in which the runner may make others. */
export type ParentGroup = { folder: string; version: 1 | 2; controllers: string[] };

export type Limits = { processes: number; memory: number; parents: ParentGroup[] };

export function findLimits({ job_processes, job_memory_mib, capacity }: RunnerSettings): Limits {
  const ownLimit = /^Max processes\s+(\d+)/m.exec(read("/proc/self/limits"))?.[1];
  const ceilings = [read("/proc/sys/kernel/pid_max"), read("/proc/sys/kernel/threads-max"), ownLimit].map(Number);
  const ceiling = Math.min(...ceilings.filter((each) => each > 0));
  // All jobs together leave a quarter, unless there are so many that a share would be too small to build with.
  const share = Math.min(Math.max(Math.floor((ceiling * 0.75) / capacity), 1024), USUAL_MOST_PROCESSES);

  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const reserve = Math.max(memory / 10, Math.min(512 * MIB, memory / 4));
  return {
    processes: Math.min(job_processes ?? share, ceiling),
    memory: job_memory_mib ? job_memory_mib * MIB : Math.floor(memory - reserve),
    parents: read("/proc/self/cgroup").split("\n").flatMap(claimParent),
  };
}

/** Takes a line of /proc/self/cgroup. */
function claimParent(line: string): ParentGroup[] {
  const [, names = "", path = ""] = /^\d+:([^:]*):(.*)$/.exec(line) ?? [];
  try {
    if (names === "") return [claimUnified(join("/sys/fs/cgroup", path))];
    const controllers = CONTROLLERS.filter((name) => names.split(",").includes(name));
    if (controllers.length === 0) return [];
    const folder = join("/sys/fs/cgroup", names, path);
    const trial = join(folder, `reviewos-trial-${crypto.randomUUID()}`);
    mkdirSync(trial);
    rmdirSync(trial);
    return [{ folder, version: 1, controllers }];
  } catch {
    // It is not the runner's to write in.
    return [];
  }
}

function claimUnified(own: string): ParentGroup {
  const folder = basename(own) === RUNNERS_GROUP ? dirname(own) : own;
  const available = readFileSync(join(folder, "cgroup.controllers"), "utf8").split(/\s/);
  const controllers = CONTROLLERS.filter((name) => available.includes(name));
  if (controllers.length === 0) throw new Error("It has no controller.");
  // Only the machine's topmost group has no type, and it may keep its processes.
  if (existsSync(join(folder, "cgroup.type"))) {
    mkdirSync(join(folder, RUNNERS_GROUP), { recursive: true });
    for (const pid of read(join(folder, "cgroup.procs")).split("\n").filter(Boolean)) {
      tryToWrite(join(folder, RUNNERS_GROUP, "cgroup.procs"), pid);
    }
  }
  writeFileSync(join(folder, "cgroup.subtree_control"), controllers.map((name) => `+${name}`).join(" "));
  return { folder, version: 2, controllers };
}

/** One job's control groups. With the processor's, all its processes together get the share of one of the server's. */
export class JobGroups {
  readonly #reported = { memory: 0, processes: 0 };

  constructor(
    private readonly limits: Limits,
    private readonly jobName: string,
  ) {}

  /** Returns the files in which a process writes 0 to join them. */
  create(): string[] {
    const { memory, processes, parents } = this.limits;
    return parents.map((parent) => {
      const folder = this.#folderIn(parent);
      const limit = (controller: string, file: string, value: number): void => {
        if (parent.controllers.includes(controller)) writeFileSync(join(folder, file), String(value));
      };
      mkdirSync(folder);
      limit("memory", parent.version === 1 ? "memory.limit_in_bytes" : "memory.max", memory);
      limit("pids", "pids.max", processes);
      // Moving one thread takes no lock of the whole machine's, which saves tens of milliseconds.
      if (parent.version === 1) return join(folder, "tasks");
      // A level down, so that the limits are out of reach of a job that mounts its own group.
      mkdirSync(join(folder, "steps"));
      return join(folder, "steps", "cgroup.procs");
    });
  }

  /** In words, the limits that the job has run into since this was last asked. */
  newlyReached(): string[] {
    const { memory, processes, parents } = this.limits;
    const count = (files: string[], pattern: RegExp): number => {
      const text = parents
        .flatMap((parent) => files.map((file) => read(join(this.#folderIn(parent), file))))
        .join("\n");
      return Number(pattern.exec(text)?.[1] ?? 0);
    };
    const now = {
      memory: count(["memory.oom_control", "memory.events"], /^oom_kill (\d+)/m),
      processes: count(["pids.events"], /^max (\d+)/m),
    };
    const words = {
      memory: `A process was killed for want of memory. The job may use ${byteSize(memory)} (the runner's job_memory_mib).`,
      processes: `The job reached its limit of ${processes} processes and threads (the runner's job_processes).`,
    };
    const reached = (["memory", "processes"] as const).filter((kind) => now[kind] > this.#reported[kind]);
    Object.assign(this.#reported, now);
    return reached.map((kind) => words[kind]);
  }

  /** Throws while any of the job's processes is left. */
  remove(): void {
    for (const parent of this.limits.parents) removeGroup(this.#folderIn(parent));
  }

  #folderIn({ folder }: ParentGroup): string {
    return join(folder, `reviewos-${this.jobName}`);
  }
}

function removeGroup(folder: string): void {
  if (!existsSync(folder)) return;
  const children = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  for (const { name } of children) removeGroup(join(folder, name));
  rmdirSync(folder);
}

function read(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8").trim() : "";
}

function tryToWrite(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch {
    // The process has ended.
  }
}
