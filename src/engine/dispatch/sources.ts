// Gathers everything that a run will read: its workflow, those that it calls, and their plugins.

import { resolvePlugins } from "../../actions/plugins/resolve.ts";
import { callableRepository } from "../../forge/callable.ts";
import { findRef } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { resolveCommit } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import { parseWorkflowReference } from "../../workflow/references.ts";
import type { Source } from "../records/runs.ts";
import type { Version } from "../records/versions.ts";
import { describeErrors, type Origin, readWorkflowFile, type WorkflowFile } from "./files.ts";

const MOST_CALLED_WORKFLOWS = 50;

export type Gathered = { sources: Source[]; versions: Version[] };

/**
 * The file and every workflow that it calls, directly or not. A call that is refused fails only when its turn comes.
 */
export async function gatherSources(app: App, root: WorkflowFile): Promise<Gathered> {
  const files = [root];
  const sources: Source[] = [];
  for (const { origin, path, version } of files) {
    const calls: Source["calls"] = {};
    for (const job of Object.values(version.definition?.jobs ?? {})) {
      if (!("uses" in job) || job.uses in calls) continue;
      const called = await readCalled(app, root.origin.repository, origin, job.uses);
      calls[job.uses] = typeof called === "string" ? called : indexIn(files, called);
    }
    const { repository, ref, sha } = origin;
    const plugins = await resolvePlugins(app, root.origin.repository, origin, version.definition?.jobs ?? {});
    sources.push({ repository: repository.fullName, ref, sha, path, version: version.digest, calls, plugins });
  }
  return { sources, versions: files.map(({ version }) => version) };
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
async function readCalled(app: App, running: Repository, caller: Origin, uses: string): Promise<WorkflowFile | string> {
  const reference = parseWorkflowReference(uses);
  if (!reference) return `${uses} does not name a workflow file.`;

  let origin = caller;
  if (reference.kind === "remote") {
    const repository = callableRepository(app, running, reference.owner, reference.name);
    if (typeof repository === "string") return repository;
    const sha = await resolveCommit(gitDirectory(app, repository), reference.ref);
    if (!sha) return `${repository.fullName} has no branch, tag or commit ${reference.ref}.`;
    origin = { repository, sha, ref: findRef(app.db, repository, reference.ref) ?? sha };
  }

  const file = await readWorkflowFile(app, origin, reference.path);
  if (!file) return `${origin.repository.fullName} has no file ${reference.path} at ${origin.sha.slice(0, 12)}.`;
  return file.version.definition ? file : describeErrors(file);
}
