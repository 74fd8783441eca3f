import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { ServerRefusal } from "../../runner/client.ts";
import { runRunner } from "../../runner/runner.ts";
import { RunnerSettings } from "../../runner/settings.ts";
import { refuse } from "../common/refusal.ts";
import { readSettings } from "../common/settings-file.ts";
import { readHidden } from "./client/input.ts";
import { asSettings, collect, example } from "./options.ts";
import { onStopSignal } from "./process.ts";

type Options = {
  config?: string;
  token?: string;
  data?: string;
  stopWithParent?: boolean;
  image?: string[];
  hide?: string[];
};

export function define(program: Command): void {
  program
    .command("runner")
    .description("Claim jobs from a server and run them on this machine")
    .option("--url <url>", "the server")
    .option("--token <token>", "a pool's registration token, or this runner's own; - reads it from standard input")
    .option("--queue <name>", "with a registration token, which of the pool's queues to join")
    .addOption(
      new Option("--data <dir>", "instead of a token, the data folder of a server on this machine").env(
        "REVIEWOS_DATA",
      ),
    )
    .option("--config <file>", "a settings file (default: runner.toml, if there is one)")
    .option("--name <name>", "its name (default: the host name)")
    .option("--work <dir>", "where workspaces, git mirrors and actions are kept")
    .option("--tool-cache <dir>", "where setup-node and the like look for tools")
    .option("--capacity <n>", "how many jobs it runs at once (default: 1)")
    .option("--jobs <n>", "exit after this many jobs")
    .option("--idle-timeout <seconds>", "exit after this long without a job")
    .option("--labels <a,b>", "the labels that it answers to, in place of the default ones")
    .option("--tags <k=v,k=v>", "facts about the machine that jobs can select by")
    .option("--pass-env <name>", "let jobs inherit this variable; repeatable", collect)
    .option("--require-signatures", "refuse a job that the server has not signed, whatever its pool says")
    .option("--step-keys <file>", "the same, against the keys in this file rather than those the server publishes")
    .option(
      "--isolation <mode>",
      "how jobs are kept apart from the machine: auto (default), sandbox, container or host",
    )
    .option(
      "--home-template <dir>",
      "a folder of files to copy into each job's home, such as a package mirror's settings",
    )
    .option("--share-home", "with --isolation host, give jobs this user's real home")
    .option(
      "--image <label=image>",
      "with --isolation container, the image for jobs with that label; repeatable",
      collect,
    )
    .option("--container-engine <name>", "podman, docker or none (default: whichever the machine has)")
    .option("--hooks <dir>", "a folder of programs to run at the stages that they are named after")
    .addOption(new Option("--hide <path>").argParser(collect).hideHelp())
    .addOption(new Option("--stop-with-parent").hideHelp())
    .addHelpText("after", example("runner --url https://ci.example.com --token rvr_… --capacity 4"))
    .action(run);
}

async function run({
  config: named,
  data,
  stopWithParent,
  image: images,
  hide = [],
  ...flags
}: Options): Promise<void> {
  // To go on without it could mean running jobs without the isolation that it asks for.
  if (named && !existsSync(named)) refuse("invalid", `The settings file ${named} does not exist.`);
  const config = named ?? "runner.toml";
  const settings = readSettings(RunnerSettings, config, asSettings({ ...flags, images }));
  settings.sandbox_hide.push(...[config, data, ...hide].flatMap((path) => (path ? [resolve(path)] : [])));
  // REVIEWOS_DATA may be set for a server on this machine, and a token that was typed is for another.
  const isLocal = data !== undefined && data !== "" && !flags.token;
  const token = isLocal ? await registerLocally(data, settings.name) : await readToken(settings.token);
  if (!token) refuse("invalid", "Give the runner a --token, or the server's --data folder if it is on this machine.");

  const drain = new AbortController();
  const handBack = new AbortController();
  onStopSignal((times) => {
    if (times === 1) {
      console.log("The runner is stopping once its jobs have ended. Interrupt it again to requeue them.");
    }
    (times === 1 ? drain : handBack).abort();
  });
  if (stopWithParent) void Bun.stdin.text().then(() => drain.abort());

  try {
    const signals = { drain: drain.signal, handBack: handBack.signal };
    await runRunner(settings, token, { ...signals, hasServersData: isLocal || stopWithParent, say: console.log });
  } catch (error) {
    if (error instanceof ServerRefusal) refuse("forbidden", error.message);
    throw error;
  }
  process.exit(0);
}

/** Steps that run as the same user can read a process's arguments and environment, but not what it was piped. */
async function readToken(given: string | undefined): Promise<string | undefined> {
  return (given === "-" ? await readHidden("The runner's token: ") : given)?.trim();
}

async function registerLocally(data: string, name: string): Promise<string> {
  const [{ openApp }, { createLocalRunner }] = await Promise.all([
    import("../store/app.ts"),
    import("../fleet/runners.ts"),
  ]);
  const app = openApp(data);
  try {
    return createLocalRunner(app, name);
  } finally {
    app.db.close();
  }
}
