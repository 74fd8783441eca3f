// `gh` talks to github.com unless it is told otherwise, and would take a token of ours there.

import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isOurCredential } from "../actions/github-token.ts";
import type { Folders } from "../job/folders.ts";
import type { Job } from "../job/job.ts";
import type { Variables } from "../machine/machine.ts";

const LONGEST_SOCKET_PATH = 103;

const targets = new WeakMap<Folders, Variables>();

/** For a step that hands `gh` a token of ours. Any other token is left to mean what it would on GitHub. */
export function ghVariables(job: Job, env: Variables): Variables {
  const token = env.GH_TOKEN || env.GITHUB_TOKEN || env.GH_ENTERPRISE_TOKEN || env.GITHUB_ENTERPRISE_TOKEN;
  if (!token || !isOurCredential(token)) return {};
  const target = ghTarget(job);
  const isForAnother = env.GH_HOST && env.GH_HOST !== target.GH_HOST;
  return isForAnother ? {} : { ...target, GH_ENTERPRISE_TOKEN: token.trim() };
}

/** What points `gh` at this server and the job's repository. */
export function ghTarget(job: Job): Variables {
  return targets.getOrInsertComputed(job.folders, () => {
    const { server_url, repository } = job.assignment.contexts.github;
    const { host, protocol } = new URL(String(server_url));
    return { GH_HOST: host, GH_REPO: String(repository), ...(protocol === "http:" && relayPlainHttp(job)) };
  });
}

/** It insists on HTTPS, except over a Unix socket. Returns the variable for a configuration that names one. */
function relayPlainHttp({ folders, settings, cleanUp }: Job): Variables {
  const name = `gh-${crypto.randomUUID().slice(0, 4)}`;
  const folder = join(folders.scratch, name);
  const unix = join(folders.scratch, `${name}.sock`);
  if (Buffer.byteLength(unix) > LONGEST_SOCKET_PATH) return {};
  const relay = Bun.serve({
    unix,
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    fetch({ url, method, headers, body }) {
      const { pathname, search } = new URL(url);
      return fetch(settings.url + pathname + search, { method, headers, body, redirect: "manual", decompress: false });
    },
  });
  // An isolated job may be another user.
  chmodSync(unix, 0o666);
  cleanUp.defer(() => relay.stop(true));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "config.yml"), `http_unix_socket: ${JSON.stringify(unix)}\n`);
  return { GH_CONFIG_DIR: folder };
}
