import { join } from "node:path";
import type { Job } from "../job/job.ts";
import { writeForJob } from "../job/job-files.ts";
import type { Launch, StepPlace, Variables } from "./machine.ts";
import { TRACKING_VARIABLE } from "./processes.ts";
import { shellQuote, systemPath } from "./programs.ts";

/** A command of one word is a line for the shell. With none, the shell is interactive. */
export type ShellOptions = { program?: string; term?: string; command?: string[] };

/** Returns the path of a script that starts a shell on the job's machine. It has the variables, so that `ps` shows none. */
export function writeShellScript({ folders }: Job, { directory, env }: StepPlace, options: ShellOptions): string {
  const { program = "bash", term = "dumb", command = [] } = options;
  const script = join(folders.scratch, `shell_${crypto.randomUUID()}.sh`);
  const variables = Object.entries({ [TRACKING_VARIABLE]: folders.name, ...env, TERM: term })
    .filter(([name]) => !name.startsWith("-"))
    .map((pair) => shellQuote(pair.join("=")));
  const candidates = [program, "bash", "sh"].map((name) => `command -v ${shellQuote(name)}`);
  const words =
    command.length > 1 ? ["-c", 'exec "$@"', "reviewos", ...command] : command.flatMap((line) => ["-c", line]);
  const lines = [
    `shell=$(${candidates.join(" || ")})`,
    `cd ${shellQuote(directory)} || cd ${shellQuote(folders.workspace)}`,
    `exec env -i -- ${variables.join(" ")} "$shell" ${words.map(shellQuote).join(" ")}`,
  ];
  writeForJob(script, lines.join("\n"));
  return script;
}

/** What starts the user's own shell on the job's machine, in this process's terminal. */
export function shellIn(job: Job, place: StepPlace): Launch {
  const script = writeShellScript(job, place, { program: process.env.SHELL || undefined, term: process.env.TERM });
  const own = { ...(process.env as Variables), PATH: systemPath() };
  return { argv: [...job.machine.enter(process.stdin.isTTY === true), "sh", script], directory: "/", env: own };
}
