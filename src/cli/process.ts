/** The command that starts this program again, from source or as a compiled binary. */
export function ownCommand(): string[] {
  const isCompiled = Bun.main.startsWith("/$bunfs/");
  return isCompiled ? [process.execPath] : [process.execPath, "--no-env-file", Bun.main];
}

/** Calls back on each SIGINT or SIGTERM, with how many there have been. */
export function onStopSignal(listener: (times: number) => void): void {
  let times = 0;
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => listener(++times));
}
