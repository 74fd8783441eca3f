// The artifact client, from v2, refuses to work unless GITHUB_SERVER_URL looks like one of GitHub's own hosts.
// So an action that carries it is shown another address. Requests still come here: they go by other variables.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Job } from "../job/job.ts";
import { tryToHold } from "../job/job-files.ts";
import type { RunningStep } from "../steps/process.ts";

export type Disguise = { GITHUB_SERVER_URL: string };

const OFFICIAL = /^(https?:\/\/[^/]+\/)?actions\/(upload|download)-artifact[/@]/i;
const SIGNS = ["results.api.v1.ArtifactService", '"@actions/artifact"', "'@actions/artifact'"];

// Every version passes an empty address, but other people's code might fall back to github.com and take the token
// there. For them there is a name that the check accepts and that can only ever mean this machine.
const UNREACHABLE = "https://reviewos.ghe.localhost";

export async function disguiseFor(
  job: Job,
  uses: string,
  folder: string,
  entryPoint: string,
): Promise<Disguise | undefined> {
  if (OFFICIAL.test(uses)) return { GITHUB_SERVER_URL: "" };
  for (const file of [entryPoint, join(folder, "package.json")]) {
    using held = tryToHold(job, file);
    const code = held && (await readFile(held.path).catch(() => undefined));
    if (SIGNS.some((sign) => code?.includes(sign))) return { GITHUB_SERVER_URL: UNREACHABLE };
  }
  return undefined;
}

/** Puts the real address into the links that the action built from the false one. */
export function restoreAddresses({ frame, outputs }: RunningStep, { GITHUB_SERVER_URL: shown }: Disguise): void {
  const { server_url: real, repository } = frame.job.assignment.contexts.github;
  for (const [name, value] of Object.entries(outputs)) {
    if (shown) outputs[name] = value.replaceAll(shown, String(real));
    else if (value.startsWith(`/${repository}/actions/runs/`)) outputs[name] = `${real}${value}`;
  }
}
