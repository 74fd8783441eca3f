// Finding every remote action that some workflows need, without running them.
import { posix } from "node:path";
import { readFirstText } from "../git/trees.ts";
import type { ActionRequest } from "../protocol/messages.ts";
import type { WorkflowLock } from "../workflow/action-lock.ts";
import { LARGEST_FILE_BYTES } from "../workflow/document.ts";
import { parseAction } from "../workflow/parse.ts";
import { type ActionReference, parseActionReference } from "../workflow/references.ts";
import type { Action } from "../workflow/schema/action.ts";
import { flattenSteps, type Step } from "../workflow/schema/steps.ts";
import type { Workflow } from "../workflow/schema/workflow.ts";

/** One repository's files. `read` gives nothing for a file that is not there. `owner` is one on the instance. */
export type Files = { id: string; owner?: string; read: (path: string) => Promise<string | undefined> };

/** A workflow's `uses:`, with its repository's files. The actions of `localOwners` are on the instance. */
export type Need = { uses: string[]; workspace: Files; localOwners: string[]; lock?: WorkflowLock };

/** Fetches a remote action's repository, or gives nothing to pass over it. `within` holds the `uses:` that names it. */
export type Obtain = (request: ActionRequest, within: Files, path: string) => Promise<Files | undefined>;

export function filesAt(directory: string, sha: string): Files {
  return { id: sha, read: (path) => readFirstText(directory, sha, [path], LARGEST_FILE_BYTES) };
}

export function usesOf({ jobs }: Workflow): string[] {
  return Object.values(jobs).flatMap((job) => ("steps" in job ? usesOfSteps(job.steps) : []));
}

export function usesOfSteps(steps: Step[]): string[] {
  return flattenSteps(steps).flatMap((step) => ("uses" in step ? step.uses : []));
}

/** An action that was reached. `definition` is absent if it has no action.yml that can be read. */
export type FollowedAction = {
  reference: Exclude<ActionReference, { kind: "image" }>;
  files: Files;
  definition?: Action;
};

/** Obtains each of the actions, and each that those use in turn. `workspace` is what `./` means, and `beside` what `$/` does. */
export async function followActions(
  uses: string[],
  workspace: Files,
  obtain: Obtain,
  beside = workspace,
): Promise<FollowedAction[]> {
  const followed: FollowedAction[] = [];
  const pending = uses.map((text) => ({ text, within: beside }));
  const seen = new Set<string>();
  for (const { text, within } of pending) {
    const reference = parseActionReference(text);
    const key = `${within.id} ${text}`;
    if (!reference || reference.kind === "image" || seen.has(key)) continue;
    seen.add(key);

    let files: Files | undefined = reference.kind === "self" ? within : workspace;
    if (reference.kind === "remote") {
      const { host, owner, name, ref } = reference;
      files = await obtain(
        { host, repository: `${owner}/${name}`, ref, written_by: within.owner },
        within,
        reference.path,
      );
    }
    if (!files) continue;
    const definition = await readAction(files, reference.path);
    followed.push({ reference, files, definition });
    const nested = definition?.runs.using === "composite" ? usesOfSteps(definition.runs.steps) : [];
    for (const each of nested) pending.push({ text: each, within: files });
  }
  return followed;
}

async function readAction({ read }: Files, path: string): Promise<Action | undefined> {
  const folder = posix.join(".", path);
  if (folder.startsWith("..")) return undefined;
  const text = (await read(posix.join(folder, "action.yml"))) ?? (await read(posix.join(folder, "action.yaml")));
  return text === undefined ? undefined : parseAction(text).definition;
}
