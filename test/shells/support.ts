import { printed } from "../isolation/support.ts";
import { reviewos } from "../support/served.ts";
import { cleanEnv, REVIEWOS, until } from "../support/shell.ts";

export const RUNS = "/api/repos/workflow-runs";

export function variablesFor({ caller, instance, owner, name }, url = instance.url) {
  return { REVIEWOS_URL: url, REVIEWOS_TOKEN: caller.token, REVIEWOS_REPOSITORY: `${owner}/${name}` };
}

/** `reviewos ci …`, as the repository's caller. */
export function ci(repository, words, { env, ...options } = {}) {
  return reviewos(["ci", ...words.map(String)], { env: { ...variablesFor(repository), ...env }, ...options });
}

/** One command line on the job's machine, through the API. */
export function inside(repository, number, command, fields = {}) {
  return repository.post(`${RUNS}/shell/run`, { number, command, ...fields });
}

export async function showJob(repository, { id }) {
  return (await repository.get(`${RUNS}/job`, { job: id })).job;
}

/** Runs the job again, and returns the run with its job, that job's details, and the lines that it marked. */
export async function rerun(repository, number, fields) {
  await repository.post(`${RUNS}/rerun`, { number, ...fields });
  const run = await repository.reaches(number);
  const logs = await repository.logs(run);
  return { ...run, logs, printed: printed(logs), test: await showJob(repository, run.job("test")) };
}

export function carryOn(repository, { number }) {
  return rerun(repository, number, { from_failed_step: true });
}

/** `reviewos ci shell` in a real terminal. */
export class TerminalUser {
  screen = "";

  constructor(repository, words, env = {}) {
    const data = (_, bytes) => {
      this.screen = (this.screen + Buffer.from(bytes).toString()).slice(-100_000);
    };
    this.child = Bun.spawn([...REVIEWOS, "ci", "shell", ...words.map(String)], {
      env: cleanEnv({ ...variablesFor(repository), TERM: "xterm", ...env }),
      terminal: { cols: 91, rows: 33, data },
    });
  }

  sees(pattern) {
    return until(
      () => `${pattern} in: ${this.screen.slice(-2000)}`,
      () => pattern.test(Bun.stripANSI(this.screen)),
      60,
    );
  }

  /** Types, and waits for what that is to print. */
  async types(keys, answer) {
    this.screen = "";
    this.child.terminal.write(keys);
    if (answer) await this.sees(answer);
  }

  async [Symbol.asyncDispose]() {
    this.child.kill();
    await this.child.exited;
    this.child.terminal.close();
  }
}
