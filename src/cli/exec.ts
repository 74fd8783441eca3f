import { type Command, Option } from "commander";
import { findWorkingTree } from "../git/snapshot.ts";
import type { ExecOptions } from "./exec/options.ts";
import { addChoosingOptions, collect } from "./options.ts";

const JIT_RELUCTANCE = 8;

const EXAMPLES = `
Examples:
  reviewos exec
  reviewos exec ci.yml --job test --matrix node=22 --secret NPM_TOKEN
  reviewos exec release.yml --event workflow_dispatch --input version=1.2.0 --plan`;

export function define(program: Command): void {
  addChoosingOptions(program.command("exec [workflow]"))
    .description("Run a workflow on this working tree, uncommitted changes included, with no server")
    .option("--secret <name[=value]>", "a secret, by default from the variable of that name; repeatable", collect)
    .option("--var <name=value>", "a variable; repeatable", collect)
    .option("--approve <job>", "open this gate when the run reaches it; repeatable", collect)
    .option("--answer <key=value>", "fill in a field of the gates that are opened; repeatable", collect)
    .option("--plan", "print the jobs in the order they would run, and run nothing")
    .option("--shell-on-failure", "open a shell in the environment of a step that fails")
    .option("--verbose", "on a terminal, print every line rather than the progress")
    .option("--json", "print the result as JSON, and the logs to standard error")
    .option("--capacity <n>", "how many jobs run at once (default: the number of processors, 4 at least)")
    .option("--pass-env <name>", "let jobs inherit this variable; repeatable", collect)
    .addOption(
      new Option(
        "--isolation <mode>",
        "how jobs are kept apart from this machine (default: auto, a sandbox if it can be made)",
      )
        .choices(["auto", "sandbox", "host"])
        .env("REVIEWOS_ISOLATION"),
    )
    .addOption(
      new Option("--home-template <dir>", "a folder of files to copy into each job's home").env(
        "REVIEWOS_HOME_TEMPLATE",
      ),
    )
    .option("--share-home", "with --isolation host, give jobs your real home")
    .addOption(
      new Option("--tool-cache <dir>", "where setup-node and the like look for tools").env("REVIEWOS_TOOL_CACHE"),
    )
    .option("--actions-host <host>", "where actions such as actions/setup-node come from, such as github.com")
    .option("--actions-origin <host=url>", "fetch that host's actions from URL/owner/name; repeatable", collect)
    .addHelpText("after", EXAMPLES)
    .action(async (workflow: string | undefined, options: ExecOptions) => {
      // Most of this code runs once, and compiling it would take a core from the steps.
      Bun.unsafe.setJITPolicy(JIT_RELUCTANCE);
      // Git answers while the server and the runner are being loaded.
      const [tree, { execute }] = await Promise.all([findWorkingTree(process.cwd()), import("./exec/execute.ts")]);
      process.exit(await execute(tree, workflow, options));
    });
}
