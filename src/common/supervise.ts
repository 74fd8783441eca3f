// Ends a child process, with all that it has started, when it is no longer wanted or has had its time.
import { sendSignal } from "./send-signal.ts";
import { SECOND } from "./time.ts";

/** Long enough for git to remove its lock files. */
const TIME_TO_TIDY = 2 * SECOND;

export type Supervisor = {
  /** Starts the time limit again. */
  extend(): void;
  stop(): void;
  /** Resolves once a stopped child has been sent SIGKILL, after which nothing should wait for its output. */
  killed: Promise<void>;
  readonly isOverdue: boolean;
  /** For when the child has exited and its output has ended. */
  release(): void;
};

/** The child has to have been spawned `detached`, which makes it the leader of a process group. */
export function supervise({ pid }: { pid: number }, limit: number, signal?: AbortSignal): Supervisor {
  const killed = Promise.withResolvers<void>();
  let state: "running" | "stopping" | "over" = "running";
  let isOverdue = false;
  let timer = setTimeout(() => {
    isOverdue = true;
    stop();
  }, limit);

  function stop(): void {
    if (state !== "running") return;
    state = "stopping";
    clearTimeout(timer);
    sendSignal(-pid, "SIGTERM");
    timer = setTimeout(release, TIME_TO_TIDY);
  }

  function release(): void {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
    if (state === "stopping") {
      sendSignal(-pid, "SIGKILL");
      killed.resolve();
    }
    state = "over";
  }

  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  return {
    extend: () => void (state === "running" && timer.refresh()),
    stop,
    release,
    killed: killed.promise,
    get isOverdue() {
      return isOverdue;
    },
  };
}
