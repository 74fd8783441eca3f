// `reviewos plugin try`: a plugin's hooks, run in the current folder with no server.
import type { Command } from "commander";
import { collect } from "./options.ts";

const EXAMPLES = `
Examples:
  reviewos plugin try .reviewos/plugins/lint --with level=strict -- make test
  reviewos plugin try proxy --with url=http://proxy.example.com:3128`;

export function define(program: Command): void {
  program
    .command("plugin")
    .description("Work on plugins")
    .command("try <plugin> [command...]")
    .description(
      "Check a plugin's folder, or a built-in one, and run its hooks here around the command if there is one",
    )
    .option("--with <name=value>", "a parameter, as it would be written in YAML; repeatable", collect)
    .option("--secret <name=value>", "a secret that a parameter names; repeatable", collect)
    .addHelpText("after", EXAMPLES)
    .action(async (plugin: string, command: string[], options) => {
      process.exitCode = await (await import("./plugin/try.ts")).tryPlugin(plugin, command, options);
    });
}
