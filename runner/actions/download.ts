// Actions' files, cached on the runner by commit. A commit's files never change, so nothing here goes stale.

import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { KeyedMutex } from "../../src/common/keyed-mutex.ts";
import type { ActionReply, ActionRequest } from "../../src/protocol/messages.ts";
import { stepRetries } from "../client.ts";
import { keptFolder } from "../housekeeping.ts";
import type { Job } from "../job/job.ts";

export type Download = ActionReply & { folder: string };

const unpacking = new KeyedMutex();

export async function downloadAction(job: Job, request: ActionRequest): Promise<Download> {
  const reply = await job.client.call<ActionReply>("actions/resolve", request, stepRetries(job.cancelled));
  return { ...reply, folder: await unpacked(job, reply.sha, "actions/archive", request) };
}

/** The repository of the workflow file that defines the job, for `uses: $/path`. */
export async function downloadSource(job: Job): Promise<Download> {
  const { sha } = job.assignment.source;
  return { sha, folder: await unpacked(job, sha, "source", {}) };
}

async function unpacked(job: Job, sha: string, route: string, request: object): Promise<string> {
  return ownCopy(job, sha, await cached(job, sha, route, request));
}

/** The cache serves every repository, so a job works on copies of what it uses, and may change those. */
function ownCopy({ folders, machine }: Job, sha: string, shared: string): Promise<string> {
  const draft = join(folders.hidden, sha);
  const folder = join(folders.actions, sha);
  return unpacking.run(folder, async () => {
    if (existsSync(folder)) return folder;
    await cp(shared, draft, { recursive: true, verbatimSymlinks: true });
    await machine.handOver(draft);
    await rename(draft, folder);
    return folder;
  });
}

function cached(job: Job, sha: string, route: string, request: object): Promise<string> {
  const folder = keptFolder(job, "actions", sha);
  const cache = dirname(folder);
  return unpacking.run(folder, async () => {
    if (existsSync(folder)) return folder;
    await mkdir(cache, { recursive: true });
    const draft = await mkdtemp(join(cache, "draft-"));
    try {
      const archive = join(draft, "archive.tar");
      const files = join(draft, "files");
      await job.client.exchange(route, request, stepRetries(job.cancelled), (response) => Bun.write(archive, response));
      await mkdir(files);
      await new Bun.Archive(await Bun.file(archive).bytes()).extract(files);
      // Another runner that shares the folder may have got there first, with the same files.
      await rename(files, folder).catch((error) => (existsSync(folder) ? undefined : Promise.reject(error)));
      return folder;
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  });
}
