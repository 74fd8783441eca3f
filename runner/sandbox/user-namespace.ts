import { openSync, writeFileSync } from "node:fs";
import { SECOND } from "../../src/common/time.ts";
import { systemPath } from "../machine/programs.ts";

const LONGEST_START = 60 * SECOND;

/** One line of a namespace's uid_map. */
export type IdRange = { inside: number; outside: number; count: number };

/** Makes a user namespace, and returns a path that names it for as long as this process lives. */
export async function holdUserNamespace(mapIds: (pid: number) => unknown): Promise<string> {
  const holder = Bun.spawn(["unshare", "--user", "sh", "-c", "echo; read -r line"], {
    cwd: "/",
    env: { PATH: systemPath() },
    stdio: ["pipe", "pipe", "pipe"],
    timeout: LONGEST_START,
    killSignal: "SIGKILL",
  });
  try {
    const { done } = await holder.stdout.getReader().read();
    if (done) throw new Error(`A user namespace cannot be made: ${(await new Response(holder.stderr).text()).trim()}`);
    await mapIds(holder.pid);
    return `/proc/${process.pid}/fd/${openSync(`/proc/${holder.pid}/ns/user`, "r")}`;
  } finally {
    holder.kill("SIGKILL");
    await holder.exited;
  }
}

/** For a process that is root over all of the ids. */
export function holdMappedNamespace(ranges: IdRange[]): Promise<string> {
  const map = ranges.map(({ inside, outside, count }) => `${inside} ${outside} ${count}\n`).join("");
  return holdUserNamespace((pid) => {
    for (const file of ["uid_map", "gid_map"]) writeFileSync(`/proc/${pid}/${file}`, map);
  });
}
