import { copyFileSync, linkSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { version } from "../../../package.json";
import { shellQuote } from "../../../runner/machine/programs.ts";
import { ownCommand } from "../../common/own-command.ts";
import type { Printed } from "../output.ts";

const SOURCE = "reviewos/reviewos";

/** The host that each of the two programs assumes for a source without one. Neither is ever contacted. */
const DEFAULT_HOSTS = ["registry.terraform.io", "registry.opentofu.org"];

export function install(folder: string = join(homedir(), ".terraform.d/plugins")): Printed {
  const platform = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
  const name = `terraform-provider-reviewos_v${version}`;
  const paths = DEFAULT_HOSTS.map((host) => resolve(folder, host, SOURCE, version, platform, name));
  const [first = "", ...others] = paths;
  for (const path of paths) {
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { force: true });
  }
  writeProvider(first);
  for (const path of others) linkSync(first, path);
  const usage = `terraform {\n  required_providers {\n    reviewos = { source = "${SOURCE}" }\n  }\n}`;
  return {
    data: { version, paths },
    text: `Installed the provider ${version} in ${resolve(folder)}. Ask for it with:\n\n${usage}`,
  };
}

/** A copy and not a link, because a lock file records its checksum, and this program may be upgraded in its place. */
function writeProvider(path: string): void {
  const command = ownCommand();
  if (command.length === 1) copyFileSync(process.execPath, path);
  else
    writeFileSync(path, `#!/bin/sh\nexec ${command.map(shellQuote).join(" ")} terraform provider\n`, { mode: 0o755 });
}
