import { join, resolve } from "node:path";
import type { JsonObject } from "../../src/common/json.ts";
import { messageOf } from "../../src/common/refusal.ts";
import { parseAction } from "../../src/workflow/parse.ts";
import { formatProblem } from "../../src/workflow/problem.ts";
import { isCheckoutAction, isCodecovAction, parseActionReference } from "../../src/workflow/references.ts";
import type { Action } from "../../src/workflow/schema/action.ts";
import { CHECKOUT_ACTION } from "../checkout/definition.ts";
import { narrowing } from "../checkout/request.ts";
import { ServerRefusal } from "../client.ts";
import { CODECOV_ACTION } from "../codecov/definition.ts";
import { bareAction, IMAGE_PREFIX } from "../containers/policy.ts";
import type { Job } from "../job/job.ts";
import { listJobFolder, readJobText, statJobPath } from "../job/job-files.ts";
import type { StepLog } from "../job/step-log.ts";
import { isInside } from "../machine/mounts.ts";
import { downloadAction, downloadSource } from "./download.ts";

const DEEPEST_NESTING = 9;

/** Where a `uses:` was written. */
export type Provenance = {
  /**
   * The root of the repository that `$/` means. Absent in the workflow file itself, whose root is fetched on demand.
   */
  root?: string;
  /** That repository's owner, if it is an action of the instance. */
  owner?: string;
  /** The composite actions that it is inside, outermost first. */
  chain: { uses: string; folder: string }[];
};

export type LoadedAction = {
  definition: Action;
  folder: string;
  /** Its entries in the `github` context. */
  github: JsonObject;
  /** For the `uses:` inside it. */
  provenance: Provenance;
};

export async function loadAction(job: Job, uses: string, provenance: Provenance, log: StepLog): Promise<LoadedAction> {
  const { codecov_stand_in: standsIn = "never" } = job.assignment;
  if (standsIn !== "never" && isCodecovAction(parseActionReference(uses))) {
    return { definition: CODECOV_ACTION, folder: job.folders.workspace, github: {}, provenance };
  }
  return fetchAction(job, uses, provenance, log);
}

export async function fetchAction(job: Job, uses: string, provenance: Provenance, log: StepLog): Promise<LoadedAction> {
  if (uses.startsWith(IMAGE_PREFIX)) {
    return { definition: bareAction(uses), folder: job.folders.workspace, github: {}, provenance };
  }
  // The real action would write every file.
  if (isCheckoutAction(uses) && narrowing(job)) {
    return { definition: CHECKOUT_ACTION, folder: job.folders.workspace, github: {}, provenance };
  }
  const location = await locate(job, uses, provenance, log).catch((error) => {
    // With no actions host, the real actions/checkout is used only if it has been imported.
    if (error instanceof ServerRefusal && isCheckoutAction(uses) && !job.assignment.has_actions_host) return undefined;
    throw error;
  });
  if (!location) return { definition: CHECKOUT_ACTION, folder: job.folders.workspace, github: {}, provenance };

  const { root, owner, path, github } = location;
  const folder = resolve(root, path);
  const chain = [...provenance.chain, { uses, folder }];
  const trail = chain.map((link) => link.uses).join(" → ");
  if (chain.length > DEEPEST_NESTING + 1) {
    const isCycle = provenance.chain.some((link) => link.folder === folder);
    throw new Error(
      isCycle ? `${uses} uses itself: ${trail}` : `Actions nest more than ${DEEPEST_NESTING} deep: ${trail}`,
    );
  }
  return { definition: readDefinition(job, uses, folder), folder, github, provenance: { root, owner, chain } };
}

type Location = { root: string; owner?: string; path: string; github: JsonObject };

async function locate(job: Job, uses: string, provenance: Provenance, log: StepLog): Promise<Location> {
  const reference = parseActionReference(uses);
  const { workspace, work } = job.folders;
  switch (reference?.kind) {
    case "workspace":
      if (!isInside(resolve(workspace, reference.path), work)) {
        throw new Error(`${uses} is outside the job's folder. A local action has to be in the workspace.`);
      }
      return { root: workspace, path: reference.path, github: {} };
    case "self": {
      const root = provenance.root ?? (await downloadSource(job)).folder;
      return { root, owner: provenance.owner, path: reference.path, github: {} };
    }
    case "remote": {
      const { host, owner, name, ref, path } = reference;
      const repository = `${owner}/${name}`;
      const request = { host, repository, ref, path, written_by: provenance.owner };
      const { sha, folder, local_owner, warning } = await downloadAction(job, request);
      const remark = local_owner ? "on this instance" : warning;
      log.write(`${uses} is commit ${sha}${remark ? ` (${remark})` : ""}`);
      return { root: folder, owner: local_owner, path, github: { action_repository: repository, action_ref: ref } };
    }
    default:
      throw new Error(`${uses} does not name an action.`);
  }
}

function readDefinition(job: Job, uses: string, folder: string): Action {
  const files = statJobPath(job, folder)?.isDirectory() ? listJobFolder(job, folder).map(({ name }) => name) : [];
  const name = ["action.yml", "action.yaml"].find((candidate) => files.includes(candidate));
  if (!name && files.includes("Dockerfile")) return bareAction("Dockerfile");
  if (!name) throw new Error(`${uses} has no action.yml. Check the path, and that the step comes after the checkout.`);
  const { definition, errors } = parseAction(readManifest(job, uses, join(folder, name)));
  if (!definition) throw new Error(errors.map((problem) => formatProblem(`${uses}/${name}`, problem)).join("\n\n"));
  return definition;
}

function readManifest(job: Job, uses: string, path: string): string {
  try {
    return readJobText(job, path);
  } catch (error) {
    throw new Error(`The action.yml of ${uses} cannot be read: ${messageOf(error)}`);
  }
}
