// The `workflow_dispatch` and `repository_dispatch` events, which someone asks for.
import { basename } from "node:path";
import type { Sender } from "../../accounts/actor.ts";
import { type JsonObject, mapValues } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { findRef } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { resolveCommit, shortName } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import { toText } from "../../workflow/expressions/values.ts";
import { checkInputs } from "../../workflow/inputs.ts";
import type { Run } from "../runs.ts";
import { describeErrors, gatherSources, readWorkflowFiles } from "./files.ts";
import { offerToDefaultBranch } from "./offer.ts";
import { startRun } from "./start-run.ts";
import { ensureWorkflow, findWorkflow } from "./workflows.ts";

const LARGEST_PAYLOAD_BYTES = 64 * 1024;

export type DispatchRequest = { workflow: string; ref?: string; inputs: JsonObject; sender: Sender };

export async function dispatchWorkflow(app: App, repository: Repository, request: DispatchRequest): Promise<Run> {
  checkSize("inputs", request.inputs);
  const wanted = request.ref || repository.defaultBranch;
  const ref = findRef(app.db, repository, wanted);
  const sha = ref && (await resolveCommit(gitDirectory(app, repository), ref));
  if (!ref || !sha) refuse("not_found", `${repository.fullName} has no branch or tag ${quote(wanted)}.`);

  const files = await readWorkflowFiles(app, { repository, ref, sha });
  const file = files.find(({ path, version }) =>
    [path, basename(path), version.definition?.name].includes(request.workflow),
  );
  if (!file)
    refuse("not_found", `${findWorkflow(app.db, repository, request.workflow).path} is not on ${shortName(ref)}.`);

  const { on, name = file.path } = file.version.definition ?? refuse("invalid", describeErrors(file));
  if (!on.events.workflow_dispatch)
    refuse("invalid", `${file.path} cannot be started by hand. Add "workflow_dispatch" to "on".`);
  if (ensureWorkflow(app.db, file).isDisabled) refuse("conflict", `${file.path} is disabled. Enable it first.`);

  // A form sends a field that was left blank as empty text.
  const given = Object.fromEntries(Object.entries(request.inputs).filter(([, value]) => value !== ""));
  const { values: inputs, faults } = checkInputs(on.dispatchInputs, given);
  if (faults.length > 0) refuse("invalid", faults.join(" "));

  // In the payload every input is text, as on GitHub. The `inputs` context keeps their types.
  const payload = { ref, workflow: file.path, inputs: mapValues(inputs, toText) };
  const trigger = {
    repository,
    event: "workflow_dispatch",
    ref,
    sha,
    title: name,
    sender: request.sender,
    payload,
    inputs,
  };
  return startRun(app, trigger, file, await gatherSources(app, file));
}

export type RepositoryDispatch = { type: string; payload: JsonObject; sender: Sender };

export function dispatchRepositoryEvent(app: App, repository: Repository, request: RepositoryDispatch): Promise<Run[]> {
  const { type, payload, sender } = request;
  checkSize("client_payload", payload);
  return offerToDefaultBranch(app, {
    repository,
    event: "repository_dispatch",
    title: type,
    sender,
    payload: { action: type, branch: repository.defaultBranch, client_payload: payload },
    facts: { type },
  });
}

function checkSize(field: string, value: JsonObject): void {
  if (Buffer.byteLength(JSON.stringify(value)) > LARGEST_PAYLOAD_BYTES) {
    refuse("too_large", `${field} is over the limit of ${LARGEST_PAYLOAD_BYTES / 1024} KiB.`);
  }
}
