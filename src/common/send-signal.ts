/** Signals a process or, given a negative id, the group that it leads. One that has gone is no fault. */
export function sendSignal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has already gone.
  }
}
