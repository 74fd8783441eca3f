import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";

const STATUS_FILE = "/proc/self/status";

/** Under `nohup` it does not, and listening for it would undo that. Only Linux says which. SIGHUP is the mask's last bit. */
function endsAtHangUp(): boolean {
  return existsSync(STATUS_FILE) && /^SigIgn:\s*\w*[02468ace]$/m.test(readFileSync(STATUS_FILE, "utf8"));
}

/** Until it is disposed of, a signal that would end the process has it tidy up first. */
export function onInterrupt(tidyUp: () => void): Disposable {
  const signals: NodeJS.Signals[] = endsAtHangUp() ? ["SIGINT", "SIGTERM", "SIGHUP"] : ["SIGINT", "SIGTERM"];
  const stop = (signal: NodeJS.Signals): void => {
    tidyUp();
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of signals) process.on(signal, stop);
  return {
    [Symbol.dispose]() {
      for (const signal of signals) process.off(signal, stop);
    },
  };
}
