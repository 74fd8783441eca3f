// The server starts each git in a session of its own, so no one signal reaches them all.
import { readdirSync, readFileSync } from "node:fs";

/** What `read` returns, or `otherwise` if its process or thread has gone. */
function unlessGone(read, otherwise) {
  try {
    return read();
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return otherwise;
    throw error;
  }
}

export function childrenOf(pid) {
  const threads = unlessGone(() => readdirSync(`/proc/${pid}/task`), []);
  const lists = threads.map((thread) => unlessGone(() => readFileSync(`/proc/${pid}/task/${thread}/children`), ""));
  return (lists.join(" ").match(/\d+/g) ?? []).map(Number);
}

function send(pid, signal) {
  unlessGone(() => process.kill(pid, signal));
}

/**
 * Kills a process and all its descendants, and returns how many those were. All are stopped first, so that none starts
 * another, or sees its parent go and tidies up.
 */
export function killTree(root) {
  const stopped = new Set();
  for (let found = [root]; found.length > 0; ) {
    for (const pid of found) {
      send(pid, "SIGSTOP");
      stopped.add(pid);
    }
    found = [...stopped].flatMap(childrenOf).filter((pid) => !stopped.has(pid));
  }
  // Children go first: one that is stopped when its parent dies may be sent SIGHUP and SIGCONT.
  for (const pid of [...stopped].reverse()) send(pid, "SIGKILL");
  return stopped.size - 1;
}
