// The connected side of an air gap. It needs no server.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { refuse } from "../../common/refusal.ts";
import { initBare, isSha, listRefs } from "../../git/refs.ts";
import { git } from "../../git/spawn.ts";
import type { ActionRequest } from "../../protocol/messages.ts";
import type { OfferedTool } from "../../protocol/toolkit.ts";
import { ownerOf } from "../locate.ts";
import { type Files, filesAt, followActions } from "../nesting.ts";
import { askUpstream, commitHeld, fetchAlone, type Hosts, originOf, UpstreamError } from "../upstream.ts";
import { type Contents, type PackedRepository, writeBundle } from "./format.ts";

/** A repository's `uses:`, with its files. The actions of `localOwners` are on the instance, and are passed over. */
export type Need = { uses: string[]; workspace: Files; localOwners: string[] };

export type Export = {
  hosts: Hosts;
  needs: Need[];
  tools: (OfferedTool & { folder: string })[];
  onAction: (uses: string, sha: string) => void;
  onLocalAction: (repository: string) => void;
};

type Gathered = { host: string; repository: string; is_default: boolean; directory: string };

/** Returns the file's checksum. */
export async function exportBundle(path: string, options: Export): Promise<string> {
  const { hosts, needs, tools, onAction, onLocalAction } = options;
  const work = await mkdtemp(join(tmpdir(), "reviewos-export-"));
  const gathered = new Map<string, Gathered>();

  const obtain = async (request: ActionRequest): Promise<Files> => {
    const { host, url } = locate(hosts, request);
    const name = `${host}/${request.repository}`.toLowerCase();
    const directory = join(work, `${name}.git`);
    const isDefault = !request.host || gathered.get(name)?.is_default === true;
    await initBare(directory);
    gathered.set(name, { host, repository: request.repository, is_default: isDefault, directory });
    const sha = await fetchOnce(directory, url, `${name}@${request.ref}`, request.ref);
    onAction(`${name}@${request.ref}`, sha);
    return filesAt(directory, sha);
  };

  try {
    for (const { uses, workspace, localOwners } of needs) {
      await followActions(uses, workspace, async (request) => {
        if (request.host || !localOwners.includes(ownerOf(request.repository))) return obtain(request);
        onLocalAction(request.repository);
        return undefined;
      });
    }
    const contents: Contents = { repositories: [], tools: [] };
    for (const repository of gathered.values()) contents.repositories.push(await pack(repository, work));
    for (const [index, { folder, ...tool }] of tools.entries()) {
      const file = `tool-${index}.tar.gz`;
      await Bun.$`tar -czf ${join(work, file)} -C ${folder} .`.quiet();
      contents.tools.push({ ...tool, file });
    }
    return await writeBundle(path, contents, (file) => Bun.file(join(work, file)));
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

function locate(hosts: Hosts, { host: written, repository }: ActionRequest): { host: string; url: string } {
  const host = (written ?? hosts.actions_host)?.toLowerCase();
  if (!host) refuse("invalid", `Say where ${repository} comes from, such as with --actions-host github.com.`);
  const origin =
    originOf(hosts, host) ?? refuse("invalid", `${repository} is on ${host}. Add --actions-origin ${host}=URL.`);
  return { host, url: `${origin}/${repository}` };
}

async function fetchOnce(directory: string, url: string, uses: string, ref: string): Promise<string> {
  try {
    const wanted = isSha(ref) ? { name: ref, sha: ref } : await askUpstream({ directory, url }, ref);
    if (!wanted) refuse("not_found", `Could not fetch ${uses}: there is no such tag or branch.`);
    if (!(await commitHeld(directory, wanted.name))) await fetchAlone({ directory, url }, wanted);
    return (await commitHeld(directory, wanted.sha)) ?? refuse("not_found", `${uses} is not a commit.`);
  } catch (error) {
    if (error instanceof UpstreamError) refuse("not_found", `Could not fetch ${uses}: ${error.message}`);
    throw error;
  }
}

async function pack({ directory, ...names }: Gathered, work: string): Promise<PackedRepository> {
  const shallow = Bun.file(join(directory, "shallow"));
  const hash = await git(directory, ["pack-objects", "--quiet", "--all", join(work, "actions")], { input: "" });
  return {
    ...names,
    refs: Object.fromEntries(await listRefs(directory, { prefixes: ["refs/"] })),
    shallow: (await shallow.exists()) ? (await shallow.text()).split("\n").filter(Boolean) : [],
    file: `actions-${hash.trim()}.pack`,
  };
}
