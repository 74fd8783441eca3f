import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import * as manual from "../../engine/dispatch/manual.ts";
import * as workflows from "../../engine/dispatch/workflows.ts";
import { defaultTokenOf, ownerDefaultToken } from "../../engine/records/default-token.ts";
import { listEnvironments } from "../../engine/records/environments.ts";
import { changeRunSettings, DefaultToken, RunSettings, runSettingsOf } from "../../engine/records/run-settings.ts";
import { loadVersion } from "../../engine/records/versions.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import { AnyObject, Name, Nothing, omittable, Time } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { InputField, RunSummary, summariseRun } from "../runs/shapes.ts";
import { describeInputs } from "./dispatch-inputs.ts";

const Problem = v.object({
  rule: v.string(),
  line: v.number(),
  column: v.number(),
  length: v.number(),
  message: v.string(),
  fix: v.string(),
  excerpt: v.string(),
});

const WorkflowSummary = v.object({
  id: v.number(),
  path: v.string(),
  name: v.string(),
  description: v.string(),
  state: v.picklist(["active", "broken", "disabled", "removed"]),
  events: v.array(v.string()),
  scheduled_at: v.nullable(Time),
  inputs: v.array(InputField),
  errors: v.array(Problem),
  warnings: v.array(Problem),
  turned_away: v.array(
    v.object({ event: v.string(), ref: v.string(), sha: v.string(), reason: v.string(), created_at: Time }),
  ),
});
export type WorkflowSummary = v.InferOutput<typeof WorkflowSummary>;

function summarise(
  db: Db,
  workflow: workflows.WorkflowRow,
  turnedAway: workflows.TurnedAwayEvent[],
  environments: string[],
): WorkflowSummary {
  const { id, path, name, version, isDisabled, scheduledAt } = workflow;
  const { definition, errors = [], warnings = [] } = version ? loadVersion(db, version) : {};
  return {
    id,
    path,
    name,
    errors,
    warnings,
    description: definition?.description ?? "",
    state: stateOf(workflow, definition !== undefined),
    events: Object.keys(definition?.on.events ?? {}),
    scheduled_at: isDisabled ? null : isoTime(scheduledAt),
    inputs: describeInputs(definition?.on.dispatchInputs ?? {}, environments),
    turned_away: turnedAway.map(({ event, ref, sha, reason, createdAt }) => {
      return { event, ref, sha, reason, created_at: isoTime(createdAt) };
    }),
  };
}

function stateOf({ isDisabled, version }: workflows.WorkflowRow, isValid: boolean): WorkflowSummary["state"] {
  if (isDisabled) return "disabled";
  if (!version) return "removed";
  return isValid ? "active" : "broken";
}

export const listWorkflows = repositoryOperation({
  route: "GET /api/repos/workflows",
  summary: "List a repository's workflows, with their problems and the latest events that they turned away",
  ability: "workflow:read",
  input: Nothing,
  output: v.object({ workflows: v.array(WorkflowSummary) }),
  read: ({ app: { db }, repository }) => {
    const all = workflows.listWorkflows(db, repository.id);
    const turnedAway = workflows.turnedAwayBy(
      db,
      all.map(({ id }) => id),
    );
    const environments = listEnvironments(db, repository.id).map(({ name }) => name);
    return {
      workflows: all.map((workflow) => summarise(db, workflow, turnedAway.get(workflow.id) ?? [], environments)),
    };
  },
});

export const enableWorkflow = repositoryOperation({
  route: "POST /api/repos/workflows/enable",
  summary: "Let a disabled workflow start runs again",
  ability: "workflow:manage",
  audit: "workflow.enabled",
  input: v.object({ workflow: Name }),
  output: Nothing,
  commit: ({ app: { db }, actor, repository }, input) => {
    const workflow = workflows.findWorkflow(db, repository, input.workflow);
    if (!workflow.version && !workflow.isDisabled) {
      refuse(
        "conflict",
        `${workflow.path} is not on ${repository.defaultBranch}. Push the file there to bring it back.`,
      );
    }
    if (workflow.isDisabled && actor.kind === "user")
      workflows.setScheduleActor(db, { id: workflow.id }, actor.user.id);
    workflows.setWorkflowDisabled(db, workflow, false);
    return {};
  },
});

export const disableWorkflow = repositoryOperation({
  route: "POST /api/repos/workflows/disable",
  summary: "Stop a workflow from starting runs, without touching its file",
  ability: "workflow:manage",
  audit: "workflow.disabled",
  input: v.object({ workflow: Name }),
  output: Nothing,
  commit: ({ app: { db }, repository }, { workflow }) => {
    workflows.setWorkflowDisabled(db, workflows.findWorkflow(db, repository, workflow), true);
    return {};
  },
});

export const dispatchWorkflow = repositoryOperation({
  route: "POST /api/repos/workflows/dispatch",
  summary: "Start a workflow that has workflow_dispatch",
  ability: "workflow:dispatch",
  audit: "workflow.dispatched",
  input: v.object({ workflow: Name, ref: omittable(Name), inputs: v.optional(AnyObject, {}) }),
  output: v.object({ run: RunSummary }),
  prepare: ({ app, repository, sender }, input) =>
    manual.prepareWorkflowDispatch(app, repository, { ...input, sender }),
  commit: ({ app, repository, addToAudit }, _input, start) => {
    const run = start();
    addToAudit({ number: run.number });
    return { run: summariseRun(app, repository, run) };
  },
});

export const dispatchEvent = repositoryOperation({
  route: "POST /api/repos/dispatches",
  summary: "Send a repository_dispatch event",
  ability: "workflow:dispatch",
  audit: "event.dispatched",
  input: v.object({ event_type: v.pipe(Name, v.maxLength(100)), client_payload: v.optional(AnyObject, {}) }),
  output: v.object({ runs: v.array(RunSummary) }),
  prepare: ({ app, repository, sender }, { event_type: type, client_payload: payload }) => {
    return manual.prepareRepositoryDispatch(app, repository, { type, payload, sender });
  },
  commit: ({ app, repository }, _input, start) => ({ runs: start().map((run) => summariseRun(app, repository, run)) }),
});

const RunSettingsInForce = v.object({
  settings: RunSettings,
  owner_default_token: DefaultToken,
  token_in_force: v.pipe(v.picklist(["read", "write"]), v.description("What the two choices come to.")),
});
export type RunSettingsInForce = v.InferOutput<typeof RunSettingsInForce>;

function settingsInForce(db: Db, repository: Repository): RunSettingsInForce {
  return {
    settings: runSettingsOf(db, repository.id),
    owner_default_token: ownerDefaultToken(db, repository.ownerId),
    token_in_force: defaultTokenOf(db, repository),
  };
}

export const showRunSettings = repositoryOperation({
  route: "GET /api/repos/workflows/settings",
  summary: "Read how a repository's workflows are run",
  ability: "workflow:read",
  input: Nothing,
  output: RunSettingsInForce,
  read: ({ app, repository }) => settingsInForce(app.db, repository),
});

export const updateRunSettings = repositoryOperation({
  route: "POST /api/repos/workflows/settings",
  summary: "Change how a repository's workflows are run",
  ability: "repository:settings",
  audit: "workflow_settings.updated",
  alsoAudits: ["default_token"],
  input: v.partial(RunSettings),
  output: RunSettingsInForce,
  commit: ({ app, repository }, changes) => {
    if (changes.default_token === "write" && ownerDefaultToken(app.db, repository.ownerId) === "read") {
      const advice = 'Write "permissions" in the workflows that need more, or ask an owner.';
      refuse("conflict", `${repository.owner} keeps the default token read-only in all of its repositories. ${advice}`);
    }
    changeRunSettings(app.db, repository.id, changes);
    return settingsInForce(app.db, repository);
  },
});
