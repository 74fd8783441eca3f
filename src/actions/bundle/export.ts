// The connected side of an air gap. It needs no server.
import { join } from "node:path";
import { listRefs } from "../../git/refs.ts";
import { git } from "../../git/spawn.ts";
import type { ActionRequest } from "../../protocol/messages.ts";
import type { OfferedTool } from "../../protocol/toolkit.ts";
import type { Pin } from "../../workflow/action-lock.ts";
import { ActionFetcher, remoteOf } from "../fetcher.ts";
import { ownerOf } from "../locate.ts";
import { pinFor } from "../locked.ts";
import { type Files, filesAt, followActions, type Need } from "../nesting.ts";
import type { Hosts } from "../upstream.ts";
import { type Contents, type PackedRepository, writeBundle } from "./format.ts";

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
  await using fetcher = new ActionFetcher();
  const work = fetcher.folder;
  const gathered = new Map<string, Gathered>();

  const obtain = async (request: ActionRequest, pin: Pin | undefined): Promise<Files> => {
    const remote = remoteOf(hosts, request);
    const { host, name } = remote;
    const directory = fetcher.directoryOf(remote);
    const isDefault = !request.host || gathered.get(name)?.is_default === true;
    gathered.set(name, { host, repository: request.repository, is_default: isDefault, directory });
    const sha = await fetcher.fetch(remote, request, pin);
    onAction(`${name}@${request.ref}`, sha);
    return filesAt(directory, sha);
  };

  for (const { uses, workspace, localOwners, lock } of needs) {
    await followActions(uses, workspace, async (request) => {
      const isOutside = request.host || !localOwners.includes(ownerOf(request.repository));
      if (isOutside) return obtain(request, pinFor({ own: lock }, request));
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
