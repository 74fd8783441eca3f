import { join } from "node:path";
import type { Job } from "../job/job.ts";
import { writeForJob } from "../job/job-files.ts";
import type { Launch, Variables } from "./machine.ts";
import { shellQuote, systemPath } from "./programs.ts";

/** What starts the user's shell on the job's machine, for a terminal. The variables are in a file, where `ps` shows none. */
export function shellIn({ machine, folders }: Job, { directory, env }: Omit<Launch, "argv">): Launch {
  const script = join(folders.scratch, `shell_${crypto.randomUUID()}.sh`);
  const variables = Object.entries({ TERM: process.env.TERM ?? "dumb", ...env }).map((pair) => pair.join("="));
  const candidates = [process.env.SHELL || "bash", "bash", "sh"].map((name) => `command -v ${shellQuote(name)}`);
  const lines = [
    `shell=$(${candidates.join(" || ")})`,
    `cd ${shellQuote(directory)}`,
    `exec env -i -- ${variables.map(shellQuote).join(" ")} "$shell"`,
  ];
  writeForJob(script, lines.join("\n"));
  const own = { ...(process.env as Variables), PATH: systemPath() };
  return { argv: [...machine.enter(), "sh", script], directory: "/", env: own };
}
