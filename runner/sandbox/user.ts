import { readFileSync } from "node:fs";
import { IS_ROOT, runProgram } from "../machine/programs.ts";

export type User = { name: string; uid: number; gid: number };

/** Who a job is when it must not be root: the runner's own user, or under a root runner the one that is named. */
export async function unprivilegedUser(name: string): Promise<User> {
  const ask = (flag: string): Promise<string> => runProgram(["id", flag, ...(IS_ROOT ? ["--", name] : [])]);
  const [uid, gid] = (await Promise.all([ask("-u"), ask("-g")])).map(Number) as [number, number];
  if (uid === 0 || gid === 0) throw new Error(`Jobs must not be root, and ${name} is. Choose another sandbox_user.`);
  return { name: IS_ROOT ? name : await ask("-un").catch(() => "runner"), uid, gid };
}

/** Goes in front of a command. Nothing that follows can become root again. */
export function dropRoot({ uid, gid }: User): string[] {
  if (!IS_ROOT) return [];
  const powers = ["--clear-groups", "--inh-caps=-all", "--bounding-set=-all", "--no-new-privs"];
  return ["setpriv", `--reuid=${uid}`, `--regid=${gid}`, ...powers, "--pdeathsig=keep", "--"];
}

/** ssh and Java find a home through this file, and not through HOME. */
export function passwordFile({ name, uid, gid }: User, home: string): string {
  const others = readFileSync("/etc/passwd", "utf8")
    .split("\n")
    .filter((line) => line && line.split(":")[2] !== String(uid));
  return [...others, `${name}:x:${uid}:${gid}::${home}:/bin/bash`, ""].join("\n");
}
