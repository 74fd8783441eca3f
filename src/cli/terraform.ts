import type { Command } from "commander";
import { plainCommands } from "./client/commands.ts";

export function define(program: Command): void {
  const terraform = program
    .command("terraform")
    .description("Declare repositories, access and the fleet with Terraform");
  plainCommands(terraform)(
    "install",
    "Put the provider where Terraform and OpenTofu look for it, so that they need no registry",
    "install",
    async (_client, { dir }) => (await import("./terraform/install.ts")).install(dir as string | undefined),
  ).option("--dir <dir>", "a folder for a filesystem_mirror or -plugin-dir (default: ~/.terraform.d/plugins)");

  // For a copy that runs from its source, which cannot be started under the provider's name.
  terraform
    .command("provider", { hidden: true })
    .action(async () => (await import("./terraform/plugin.ts")).servePlugin());
}
