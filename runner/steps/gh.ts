// `gh` talks to github.com unless it is told otherwise, and would take a token of ours there.

import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fitsSocket, needsRelay, startRelay } from "../../src/common/gh-relay.ts";
import { isOurCredential } from "../actions/github-token.ts";
import type { Folders } from "../job/folders.ts";
import type { Job } from "../job/job.ts";
import type { Variables } from "../machine/machine.ts";

const targets = new WeakMap<Folders, Variables>();

/** For a step that hands `gh` a token of ours. Any other token is left to mean what it would on GitHub. */
export function ghVariables(job: Job, env: Variables): Variables {
  const token = env.GH_TOKEN || env.GITHUB_TOKEN || env.GH_ENTERPRISE_TOKEN || env.GITHUB_ENTERPRISE_TOKEN;
  if (!token || !isOurCredential(token)) return {};
  const target = ghTarget(job);
  const { host } = new URL(String(job.assignment.contexts.github.server_url));
  const isForAnother = env.GH_HOST && ![target.GH_HOST, host].includes(env.GH_HOST);
  return isForAnother ? {} : { ...target, GH_ENTERPRISE_TOKEN: token.trim() };
}

/** What points `gh` at this server. */
export function ghTarget(job: Job): Variables {
  return targets.getOrInsertComputed(job.folders, () => {
    const server = new URL(String(job.assignment.contexts.github.server_url));
    return { GH_HOST: server.host, ...(needsRelay(server) && relayed(job, server)) };
  });
}

/** The variables for a configuration that names a relay's socket. Without the port, gh knows the checkout's remote. */
function relayed({ folders, settings, cleanUp }: Job, { hostname }: URL): Variables {
  const name = `gh-${crypto.randomUUID().slice(0, 4)}`;
  const folder = join(folders.scratch, name);
  const unix = join(folders.scratch, `${name}.sock`);
  if (!fitsSocket(unix)) return {};
  const relay = startRelay(unix, hostname, settings.url);
  // An isolated job may be another user.
  chmodSync(unix, 0o666);
  cleanUp.defer(() => relay.stop(true));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "config.yml"), `http_unix_socket: ${JSON.stringify(unix)}\n`);
  return { GH_CONFIG_DIR: folder, GH_HOST: hostname };
}
