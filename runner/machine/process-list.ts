// The machine's processes, as Linux lists them. On other systems the list is empty.
import { existsSync, readdirSync, readFileSync } from "node:fs";

export const HAS_PROC: boolean = existsSync("/proc/self/environ");

/** When a process began: the clock's ticks since boot, and for those of one tick, its id. */
export type ProcessStart = { ticks: number; pid: number };

export type ProcessInfo = ProcessStart & { name: string; parent: number; group: number };

const TICKS_PER_SECOND = 100;

/** Those that have not ended. */
export function listProcesses(): ProcessInfo[] {
  const pids = HAS_PROC ? readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];
  return pids.flatMap((pid) => {
    const [, name = "", rest = ""] = /\((.*)\) (.*)/s.exec(readOf(pid, "stat")) ?? [];
    const fields = rest.split(" ");
    const [state, parent, group] = fields;
    if (!state || state === "Z") return [];
    return [{ pid: Number(pid), name, parent: Number(parent), group: Number(group), ticks: Number(fields[19]) }];
  });
}

/** Empty if the process has gone, or is another user's. */
export function readOf(pid: number | string, file: "stat" | "environ"): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

export function descendantsOf(ancestor: number): ProcessInfo[] {
  const byParent = Map.groupBy(listProcesses(), ({ parent }) => parent);
  const found = [...(byParent.get(ancestor) ?? [])];
  for (const { pid } of found) found.push(...(byParent.get(pid) ?? []));
  return found;
}

/** No earlier than any process that there is, and earlier than any that is still to come. */
export function latestProcessStart(): ProcessStart {
  if (!HAS_PROC) return { ticks: 0, pid: 0 };
  const ticks = Math.round(Number.parseFloat(readFileSync("/proc/uptime", "latin1")) * TICKS_PER_SECOND);
  return { ticks, pid: Number(readFileSync("/proc/loadavg", "latin1").split(" ").at(-1)) };
}

export function startedAfter(start: ProcessStart, other: ProcessStart): boolean {
  return (start.ticks - other.ticks || start.pid - other.pid) > 0;
}
