// A script in front of the machine's `gh`, for what only the moment of the call can tell: its token and its folder.

import { join } from "node:path";
import { helperFolder } from "../job/helpers.ts";
import type { Job } from "../job/job.ts";
import { writeForJob } from "../job/job-files.ts";
import { capture, type Machine } from "../machine/machine.ts";
import { shellQuote } from "../machine/programs.ts";
import { ghTarget } from "./gh.ts";

/** `CREDENTIAL_PATTERN`, as the shell writes it. */
const OURS = `*rv[a-z]_${"[0-9a-f]".repeat(48)}*`;

/** Only where there is a `gh`, so that a step which looks for one is told the truth. */
export async function installGhLauncher(job: Job): Promise<void> {
  if (await hasGh(job.machine)) writeForJob(join(helperFolder(job), "gh"), launcherFor(job), 0o755);
}

async function hasGh(machine: Machine): Promise<boolean> {
  if (machine.kind !== "container") return Bun.which("gh", { PATH: machine.inherited.PATH }) !== null;
  return (await capture(machine, ["sh", "-c", "command -v gh"])).status === 0;
}

function launcherFor(job: Job): string {
  const { server_url, repository } = job.assignment.contexts.github;
  const target = ghTarget(job);
  const hosts = ["", target.GH_HOST ?? "", new URL(String(server_url)).host].map(shellQuote).join("|");
  const route = Object.entries(target).map(([name, value]) => `${name}=${shellQuote(value)}`);
  return `#!/bin/sh
is_ours() { case $1 in ${OURS}) ;; *) false ;; esac; }
token=$(printf %s "\${GH_TOKEN:-\${GITHUB_TOKEN:-\${GH_ENTERPRISE_TOKEN:-$GITHUB_ENTERPRISE_TOKEN}}}")
if is_ours "$token"; then
  case $GH_HOST in ${hosts})
    export ${route.join(" ")}
    if [ -z "$GH_ENTERPRISE_TOKEN" ] || is_ours "$GH_ENTERPRISE_TOKEN"; then export GH_ENTERPRISE_TOKEN="$token"; fi
    # In a checkout gh goes by its remotes, which may be another repository's.
    [ -n "$GH_REPO" ] || git rev-parse --git-dir > /dev/null 2>&1 || export GH_REPO=${shellQuote(String(repository))}
  esac
fi
# gh takes these two to github.com, whatever GH_HOST says.
if is_ours "$GH_TOKEN"; then unset GH_TOKEN; fi
if is_ours "$GITHUB_TOKEN"; then unset GITHUB_TOKEN; fi
rest="$PATH:"
exec "$(PATH=\${rest##*${shellQuote(`${helperFolder(job)}:`)}}; command -v gh)" "$@"
`;
}
