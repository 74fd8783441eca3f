#!/usr/bin/env bun
// Every sandboxed job waits for two starts of `inside`, and loading the command-line parser would double each.
const [, , command, ...words] = process.argv;
if (command === "inside") await (await import("./cli/inside.ts")).runInside(words);
else if (/(^|[/\\])terraform-provider-[^/\\]*$/.test(process.argv0))
  await (await import("./cli/terraform/plugin.ts")).servePlugin();
else await import("./cli/program.ts");

export {};
