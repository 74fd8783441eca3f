// `gh` talks to github.com unless it is told otherwise, and would take the job's token there.

import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "../job/job.ts";
import type { Variables } from "../machine/machine.ts";

const configured = new WeakMap<Job, string>();

/** For a step that hands `gh` the job's token. Any other token is left to mean what it would on GitHub. */
export function ghVariables(job: Job, env: Variables): Variables {
  const { token, server_url, repository } = job.assignment.contexts.github;
  if ((env.GH_TOKEN || env.GITHUB_TOKEN) !== token) return {};
  const { host, protocol } = new URL(String(server_url));
  const variables = { GH_HOST: host, GH_ENTERPRISE_TOKEN: String(token), GH_REPO: String(repository) };
  if (protocol === "https:") return variables;
  return { ...variables, GH_CONFIG_DIR: configured.getOrInsertComputed(job, relayPlainHttp) };
}

/** It insists on HTTPS, except over a Unix socket. Returns the folder of a configuration that names one. */
function relayPlainHttp({ folders, settings, cleanUp }: Job): string {
  const name = `gh-${crypto.randomUUID().slice(0, 4)}`;
  const folder = join(folders.scratch, name);
  const unix = join(folders.scratch, `${name}.sock`);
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
  return folder;
}
