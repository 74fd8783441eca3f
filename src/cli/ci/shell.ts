// A shell, or one command, on a job's machine.
import { messageOf, Refusal, refuse } from "../../common/refusal.ts";
import { SECOND } from "../../common/time.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { JobSummary } from "../../operations/runs/shapes.ts";
import type * as operations from "../../operations/runs/shells.ts";
import { ShellClient } from "../../protocol/shell-client.ts";
import type { Terminal } from "../../protocol/shells.ts";
import { isFinished } from "../../protocol/states.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Action } from "../client/commands.ts";
import { harmless } from "../terminal.ts";
import { fetchRun, RUNS } from "./runs.ts";

const SHELL = `${RUNS}/shell`;
const SIGNAL_STATUSES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

export const openShell: Action = async (client, { job: selector, tty, now }, number, ...command) => {
  const { stdin, stdout } = process;
  const canHaveTerminal = Boolean(stdin.isTTY && stdout.isTTY);
  if (tty && !canHaveTerminal) refuse("invalid", "--tty needs standard input and output to be a terminal.");
  const terminal = canHaveTerminal && (tty || command.length === 0) ? ownTerminal() : undefined;
  if (!now) await awaitHold(client, number, selector as string | undefined);

  const wish = { number, job: selector, terminal, command: command.length > 0 ? command : undefined };
  const { shell, job } = await client.post<OutputOf<typeof operations.openShell>>(SHELL, wish);
  if (!isFinished(job.state) && !job.holds) {
    console.error(`${harmless(job.name)} is running. Now that you are inside, it will not count as passing.`);
  } else if (command.length === 0 && terminal) {
    console.error(`This shell has the folder and environment of the failed step of ${harmless(job.name)}.`);
  }
  let leaving: Promise<never> | undefined;
  const leave = (status: number): Promise<never> => {
    leaving ??= Promise.allSettled([client.post(`${SHELL}/close`, { shell })]).then(() => process.exit(status));
    return leaving;
  };
  for (const [name, status] of Object.entries(SIGNAL_STATUSES)) process.once(name, () => leave(status));

  const status = await converse(clientFor(client, shell), terminal).catch((error) => {
    return leaving || error.code === "EPIPE" ? leave(0) : refuse("gone", harmless(messageOf(error)));
  });
  // Standard input may still be open.
  return process.exit(status);
};

function ownTerminal(): Terminal {
  const { columns, rows } = process.stdout;
  return { columns: columns || 80, rows: rows || 24, name: process.env.TERM || "xterm-256color" };
}

function clientFor(client: RepositoryClient, shell: string): ShellClient {
  return new ShellClient({
    call: (route, fields) => client[route === "input" ? "post" : "get"](`${SHELL}/${route}`, { shell, ...fields }),
    isTemporary: (error) => error instanceof Refusal && ["gone", "unavailable"].includes(error.code),
  });
}

async function converse(shell: ShellClient, terminal: Terminal | undefined): Promise<number> {
  const { stdin, stdout } = process;
  using restore = new DisposableStack();
  if (terminal) {
    stdin.setRawMode(true);
    restore.defer(() => stdin.setRawMode(false));
    stdout.on("resize", () => shell.resize(stdout.columns, stdout.rows));
  }
  restore.defer(() => stdin.destroy());
  // A failed write is dealt with in its callback.
  for (const stream of [stdout, process.stderr]) stream.on("error", () => {});
  // A command that is run from a terminal must not take what is typed ahead for the next one.
  void (stdin.isTTY && !terminal ? shell.endInput() : sendInput(shell));
  return await shell.follow((stream, bytes) => {
    return new Promise((resolve, reject) =>
      process[stream].write(bytes, (error) => (error ? reject(error) : resolve(0))),
    );
  });
}

async function sendInput(shell: ShellClient): Promise<void> {
  try {
    for await (const bytes of process.stdin) await shell.type(bytes);
  } catch {
    // It is closed, which is the same as empty.
  }
  await shell.endInput();
}

/** A job that is to be held says that it is, in its reason, once it has failed. */
async function awaitHold(client: RepositoryClient, number: string, selector: string | undefined): Promise<void> {
  const isMeant = ({ id, name, key }: JobSummary): boolean => !selector || [String(id), name, key].includes(selector);
  for (let isFirst = true; ; isFirst = false) {
    const { jobs } = await fetchRun(client, number).catch(() => ({ jobs: [] }));
    const pending = jobs.filter((job) => job.holds && !isFinished(job.state) && isMeant(job));
    if (pending.length === 0 || pending.some(({ state, reason }) => state === "running" && reason)) return;
    if (isFirst) console.error("Waiting for the job to fail and be held. To go in while it runs, pass --now.");
    await Bun.sleep(SECOND);
  }
}
