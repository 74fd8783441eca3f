import { runProgram } from "../machine/programs.ts";

/** Goes in front of a command that root starts, such as a database that refuses to be root. It cannot become root again. */
export async function asUnprivilegedUser(name: string): Promise<string[]> {
  const [uid, gid] = await Promise.all(["-u", "-g"].map((flag) => runProgram(["id", flag, "--", name])));
  if (uid === "0" || gid === "0")
    throw new Error(`Services must not be root, and ${name} is. Choose another sandbox_user.`);
  const powers = ["--clear-groups", "--inh-caps=-all", "--bounding-set=-all", "--no-new-privs"];
  return ["setpriv", `--reuid=${uid}`, `--regid=${gid}`, ...powers, "--pdeathsig=keep", "--"];
}
