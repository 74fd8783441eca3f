/** Calls back on each SIGINT or SIGTERM, with how many there have been. */
export function onStopSignal(listener: (times: number) => void): void {
  let times = 0;
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => listener(++times));
}
