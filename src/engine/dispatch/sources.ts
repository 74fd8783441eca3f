// Gathers everything that a run will read: its workflow, those that it calls, and their plugins.

import { isVouchedFor, notInRepository } from "../../actions/locked.ts";
import { resolvePlugins } from "../../actions/plugins/resolve.ts";
import { callableRepository } from "../../forge/callable.ts";
import { findRef } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { resolveCommit } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import { lockKey, type WorkflowLock } from "../../workflow/action-lock.ts";
import { parseWorkflowReference } from "../../workflow/references.ts";
import type { Source } from "../records/runs.ts";
import type { Version } from "../records/versions.ts";
import { describeErrors, type Origin, readWorkflowFile, type WorkflowFile } from "./files.ts";
import { readLock } from "./lock.ts";

const MOST_CALLED_WORKFLOWS = 50;

/** `fault` is why the run cannot start. */
export type Gathered = { sources: Source[]; versions: Version[]; fault?: string };

/**
 * The file and every workflow that it calls, directly or not. A call that is refused fails only when its turn comes.
 */
export async function gatherSources(app: App, root: WorkflowFile): Promise<Gathered> {
  const files = [root];
  const sources: Source[] = [];
  let fault: string | undefined;
  for (const file of files) {
    const { origin, path, version } = file;
    const read = await readLock(app, file);
    const lock = typeof read === "string" ? undefined : read;
    if (typeof read === "string") fault ??= file === root ? read : `In ${origin.repository.fullName}, ${read}`;
    const calls: Source["calls"] = {};
    for (const job of Object.values(version.definition?.jobs ?? {})) {
      if (!("uses" in job) || job.uses in calls) continue;
      const called = await readCalled(app, root.origin.repository, origin, job.uses, lock);
      calls[job.uses] = typeof called === "string" ? called : indexIn(files, called);
    }
    const { repository, ref, sha } = origin;
    const plugins = await resolvePlugins(app, root.origin.repository, origin, version.definition?.jobs ?? {});
    const home = { repository: repository.fullName, repositoryId: repository.id };
    sources.push({ ...home, ref, sha, path, version: version.digest, calls, plugins, lock });
  }
  return { sources, versions: files.map(({ version }) => version), fault };
}

function indexIn(files: WorkflowFile[], file: WorkflowFile): number | string {
  const index = files.findIndex(({ origin, path }) => origin.sha === file.origin.sha && path === file.path);
  if (index >= 0) return index;
  if (files.length > MOST_CALLED_WORKFLOWS) {
    return `A run may call at most ${MOST_CALLED_WORKFLOWS} different workflows.`;
  }
  return files.push(file) - 1;
}

/** The called file, or the reason that it cannot be called. */
async function readCalled(
  app: App,
  running: Repository,
  caller: Origin,
  uses: string,
  lock?: WorkflowLock,
): Promise<WorkflowFile | string> {
  const reference = parseWorkflowReference(uses);
  if (!reference) return `${uses} does not name a workflow file.`;

  let origin = caller;
  if (reference.kind === "remote") {
    const repository = callableRepository(app, running, reference.owner, reference.name);
    if (typeof repository === "string") return repository;
    const directory = gitDirectory(app, repository);
    // GitHub's tool leaves called workflows out of a lock file, so one need not be there.
    const key = lockKey(`${reference.owner}/${reference.name}`, reference.ref);
    const pin = lock?.pins[key];
    if (pin && !(await isVouchedFor(directory, pin.sha))) return notInRepository(key, pin);
    const sha = await resolveCommit(directory, pin?.sha ?? reference.ref);
    if (!sha) return `${repository.fullName} has no branch, tag or commit ${reference.ref}.`;
    origin = { repository, sha, ref: findRef(app.db, repository, reference.ref) ?? sha };
  }

  const file = await readWorkflowFile(app, origin, reference.path);
  if (!file) return `${origin.repository.fullName} has no file ${reference.path} at ${origin.sha.slice(0, 12)}.`;
  return file.version.definition ? file : describeErrors(file);
}
