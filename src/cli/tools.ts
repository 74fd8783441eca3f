import { type Command, Option } from "commander";
import { DEFAULT_TOOL_CACHE } from "../../runner/settings.ts";
import { addTool } from "../../runner/tool-cache.ts";
import { example } from "./options.ts";
import { type JsonOption, jsonOption, print } from "./output.ts";

type Options = JsonOption & { toolCache: string; arch: string };

export function define(program: Command): void {
  program
    .command("tools")
    .description("Manage a runner's tool cache")
    .command("add <tool> <version> <dir>")
    .description("Copy an unpacked tool into the cache, so that setup-node and the like find it offline")
    .addOption(toolCacheOption("the runner's tool cache"))
    .option("--arch <arch>", "the architecture that it was built for", process.arch)
    .addOption(jsonOption())
    .addHelpText("after", example("tools add node 20.20.2 ./node-v20.20.2-linux-x64"))
    .action(add);
}

export function toolCacheOption(description: string): Option {
  return new Option("--tool-cache <dir>", description).env("REVIEWOS_TOOL_CACHE").default(DEFAULT_TOOL_CACHE);
}

async function add(name: string, version: string, source: string, options: Options): Promise<void> {
  const tool = { name, version: version.replace(/^v/, ""), arch: options.arch };
  const path = await addTool(options.toolCache, tool, source);
  print({ data: { ...tool, path }, text: `Added ${name} ${tool.version} at ${path}` }, options);
}
