// What Linux says that a process has used.
import { readdirSync, readFileSync } from "node:fs";

const MILLISECONDS_IN_A_TICK = 10;

/** User and system time so far: its own, and that of the children which it has waited for. */
export function processorMilliseconds(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const afterName = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return Math.sumPrecise(afterName.slice(11, 15).map(Number)) * MILLISECONDS_IN_A_TICK;
}

export function hasBusyChild(pid) {
  const states = Bun.spawnSync(["ps", "--ppid", String(pid), "-o", "stat="]).stdout.toString();
  return /^[RD]/m.test(states);
}

export function residentMiB(pid) {
  return statusMiB(pid, "VmRSS");
}

export function peakResidentMiB(pid) {
  return statusMiB(pid, "VmHWM");
}

export function openFiles(pid) {
  return readdirSync(`/proc/${pid}/fd`).length;
}

function statusMiB(pid, field) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) / 1024;
}
