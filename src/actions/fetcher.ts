// Fetches actions into a scratch folder, for the commands that need no server.
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { refuse } from "../common/refusal.ts";
import { initBare, isSha } from "../git/refs.ts";
import type { ActionRequest } from "../protocol/messages.ts";
import { lockKey, type Pin } from "../workflow/action-lock.ts";
import { isVouchedFor, notInRepository, vouchFor } from "./locked.ts";
import {
  askUpstream,
  commitHeld,
  fetchAlone,
  fetchEverything,
  type Hosts,
  originOf,
  type Upstream,
  UpstreamError,
} from "./upstream.ts";

/** `name` is host/owner/name, in lower case. */
export type Remote = Pick<Upstream, "url" | "config"> & { host: string; name: string };

export function remoteOf(hosts: Hosts, { host: written, repository }: ActionRequest): Remote {
  const host = (written ?? hosts.actions_host)?.toLowerCase();
  if (!host) refuse("invalid", `Say where ${repository} comes from, such as with --actions-host github.com.`);
  const origin =
    originOf(hosts, host) ?? refuse("invalid", `${repository} is on ${host}. Add --actions-origin ${host}=URL.`);
  return { host, name: `${host}/${repository}`.toLowerCase(), url: `${origin}/${repository}` };
}

export class ActionFetcher {
  readonly folder: string = mkdtempSync(join(tmpdir(), "reviewos-actions-"));
  readonly #commits = new Map<string, Promise<string>>();
  readonly #withHistory = new Set<string>();

  /** The bare repository that holds what has been fetched from the remote, each commit without its history. */
  directoryOf({ name }: Remote): string {
    return join(this.folder, `${name}.git`);
  }

  /** Returns the commit: the pin's if there is one, and otherwise the one that the ref means. */
  fetch(remote: Remote, { repository, ref }: ActionRequest, pin?: Pin): Promise<string> {
    return this.#commits.getOrInsertComputed(`${remote.name}@${ref} ${pin?.sha}`, async () => {
      const upstream = { ...remote, directory: this.directoryOf(remote) };
      try {
        await initBare(upstream.directory);
        if (!pin) return await fetchRef(upstream, `${remote.name}@${ref}`, ref);
        if (!(await this.#isOnOwnRef(upstream, ref, pin.sha)))
          refuse("conflict", notInRepository(lockKey(repository, ref), pin));
        await fetchRef(upstream, `${remote.name}@${ref}`, pin.sha);
        await vouchFor(upstream.directory, pin.sha);
        return pin.sha;
      } catch (error) {
        if (error instanceof UpstreamError)
          refuse("not_found", `Could not fetch ${remote.name}@${ref}: ${error.message}`);
        throw error;
      }
    });
  }

  /** The history is fetched, to a place of its own, only if the ref has moved on. */
  async #isOnOwnRef(upstream: Upstream, ref: string, sha: string): Promise<boolean> {
    if (!isSha(ref) && (await askUpstream(upstream, ref))?.sha === sha) return true;
    const directory = `${upstream.directory}.history`;
    if (!this.#withHistory.has(directory)) {
      await initBare(directory);
      await fetchEverything({ ...upstream, directory });
      this.#withHistory.add(directory);
    }
    return isVouchedFor(directory, sha);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}

async function fetchRef(upstream: Upstream, uses: string, ref: string): Promise<string> {
  const wanted = isSha(ref) ? { name: ref, sha: ref } : await askUpstream(upstream, ref);
  if (!wanted) refuse("not_found", `Could not fetch ${uses}: there is no such tag or branch.`);
  if (!(await commitHeld(upstream.directory, wanted.name))) await fetchAlone(upstream, wanted);
  return (await commitHeld(upstream.directory, wanted.sha)) ?? refuse("not_found", `${uses} is not a commit.`);
}
