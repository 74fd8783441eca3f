// The `workflow_dispatch` and `repository_dispatch` events, which someone asks for.

import { basename } from "node:path";
import type { Sender } from "../../accounts/actor.ts";
import { type JsonObject, mapValues } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote, suggest } from "../../common/words.ts";
import { findRef } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { resolveCommit, shortName } from "../../git/refs.ts";
import { nodeId } from "../../github/node-ids.ts";
import type { App } from "../../store/app.ts";
import type { PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { toText } from "../../workflow/expressions/values.ts";
import { requireInputs } from "../../workflow/inputs.ts";
import type { InputDeclaration } from "../../workflow/schema/triggers.ts";
import { requireSmallPayload } from "../payload-size.ts";
import { listEnvironments, requireEnvironment } from "../records/environments.ts";
import type { Run } from "../records/runs.ts";
import { describeErrors, type Origin, readWorkflowFiles, type WorkflowFile } from "./files.ts";
import { prepareDefaultBranchOffer } from "./offer.ts";
import { gatherSources } from "./sources.ts";
import { startRun, type Trigger } from "./start-run.ts";
import { lookUpWorkflow } from "./workflows.ts";

export type DispatchRequest = { workflow: string; ref?: string; inputs: JsonObject; sender: Sender };

export async function prepareWorkflowDispatch(
  app: App,
  repository: Repository,
  request: DispatchRequest,
): Promise<PreparedChange<Run>> {
  const origin = await originAt(app, repository, request.ref);
  const { trigger, file } = await checkDispatch(app, origin, request);
  const sources = await gatherSources(app, file);
  return () => startRun(app, trigger, file, sources);
}

/** The tip of a branch or tag, by default of the default branch. */
export async function originAt(
  app: App,
  repository: Repository,
  name: string = repository.defaultBranch,
): Promise<Origin> {
  const ref = findRef(app.db, repository, name);
  const sha = ref && (await resolveCommit(gitDirectory(app, repository), ref));
  if (!ref || !sha) refuse("not_found", `${repository.fullName} has no branch or tag ${quote(name)}.`);
  return { repository, ref, sha };
}

/** Finds the workflow at that commit, and checks that it may be started with these inputs. */
export async function checkDispatch(
  app: App,
  origin: Origin,
  request: DispatchRequest,
): Promise<{ trigger: Trigger; file: WorkflowFile }> {
  requireSmallPayload("inputs", request.inputs);
  if (origin.repository.isArchived)
    refuse("conflict", `${origin.repository.fullName} is archived, so it starts no runs.`);
  const { file, name, inputs: declared } = await findDispatchable(app, origin, request.workflow);
  if (lookUpWorkflow(app.db, origin.repository.id, file.path)?.isDisabled)
    refuse("conflict", `${file.path} is disabled. Enable it first.`);
  const inputs = requireInputs(declared, request.inputs);
  checkEnvironmentInputs(app.db, origin.repository, declared, inputs);

  // In the payload every input is text, as on GitHub. The `inputs` context keeps their types.
  const payload = { ref: origin.ref, workflow: file.path, inputs: mapValues(inputs, toText) };
  return {
    file,
    trigger: { ...origin, event: "workflow_dispatch", title: name, sender: request.sender, payload, inputs },
  };
}

/** The workflow at that commit and the inputs that it declares there, if it can be started on request. */
export async function findDispatchable(
  app: App,
  origin: Origin,
  workflow: string,
): Promise<{ file: WorkflowFile; name: string; inputs: Record<string, InputDeclaration> }> {
  const file = findFile(origin, await readWorkflowFiles(app, origin), workflow);
  const { on, name = file.path } = file.version.definition ?? refuse("invalid", describeErrors(file));
  if (!on.events.workflow_dispatch) {
    refuse("invalid", `${file.path} cannot be started on request. Add "workflow_dispatch" to "on".`);
  }
  return { file, name, inputs: on.dispatchInputs };
}

/** By its path, its file name or its name. */
function findFile({ repository, ref }: Origin, files: WorkflowFile[], wanted: string): WorkflowFile {
  const file = files.find(({ path, version, excess }) => {
    return excess || [path, basename(path), version.definition?.name].includes(wanted);
  });
  if (file) return file;
  const names = files.map(({ path }) => basename(path));
  const fix = names.length > 0 ? suggest(wanted, names) : "It has none.";
  return refuse("not_found", `${repository.fullName} has no workflow ${quote(wanted)} on ${shortName(ref)}. ${fix}`);
}

export type RepositoryDispatch = { type: string; payload: JsonObject; sender: Sender };

export function prepareRepositoryDispatch(
  app: App,
  repository: Repository,
  request: RepositoryDispatch,
): Promise<PreparedChange<Run[]>> {
  const { type, payload, sender } = request;
  requireSmallPayload("client_payload", payload);
  // On GitHub this event goes only to apps, of which Actions is one that each repository has.
  const installation = { id: repository.id, node_id: nodeId("Repository", repository.id) };
  return prepareDefaultBranchOffer(app, {
    repository,
    event: "repository_dispatch",
    title: type,
    sender,
    payload: { action: type, branch: repository.defaultBranch, client_payload: payload, installation },
    facts: { type },
  });
}

/** A misspelt environment has no rules. A repository that has configured none takes any name. */
function checkEnvironmentInputs(
  db: Db,
  { id }: Repository,
  declared: Record<string, InputDeclaration>,
  inputs: JsonObject,
): void {
  if (listEnvironments(db, id).length === 0) return;
  for (const [name, value] of Object.entries(inputs)) {
    if (declared[name]?.type === "environment" && value !== "") requireEnvironment(db, id, toText(value));
  }
}
