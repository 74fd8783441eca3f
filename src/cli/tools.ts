import { type Command, Option } from "commander";
import { DEFAULT_TOOL_CACHE } from "../../runner/settings.ts";
import { addTool } from "../../runner/tool-cache.ts";

export function define(program: Command): void {
  program
    .command("tools")
    .description("Manage a runner's tool cache")
    .command("add <tool> <version> <dir>")
    .description("Copy an unpacked tool into the cache, so that setup-node and the like find it offline")
    .addOption(
      new Option("--tool-cache <dir>", "the runner's tool cache")
        .env("REVIEWOS_TOOL_CACHE")
        .default(DEFAULT_TOOL_CACHE),
    )
    .option("--arch <arch>", "the architecture that it was built for", process.arch)
    .addHelpText("after", "\nExample:\n  reviewos tools add node 20.20.2 ./node-v20.20.2-linux-x64")
    .action(async (name: string, version: string, source: string, options: { toolCache: string; arch: string }) => {
      const target = await addTool(options.toolCache, { name, version, arch: options.arch }, source);
      console.log(`Added ${name} ${version} at ${target}`);
    });
}
