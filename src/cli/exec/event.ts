// The event that a local run is made to look like. Filters are not applied: the workflow was asked for.
import { isObject, type JsonObject, mapValues } from "../../common/json.ts";
import { messageOf, refuse } from "../../common/refusal.ts";
import type { Trigger } from "../../engine/dispatch/start-run.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { changedPaths, readCommit } from "../../git/commits.ts";
import { BRANCHES, NO_COMMIT } from "../../git/refs.ts";
import { githubPushedCommit } from "../../github/pushes.ts";
import { toText } from "../../workflow/expressions/values.ts";
import { requireInputs } from "../../workflow/inputs.ts";
import type { Choice } from "./choose.ts";
import { type ExecOptions, pairsOf } from "./options.ts";
import type { Stage } from "./stage.ts";

export async function triggerFor(
  stage: Stage,
  { event, workflow, jobs }: Choice,
  options: ExecOptions,
): Promise<Trigger> {
  const { app, repository, tree, snapshot } = stage;
  const { sha } = snapshot;
  const directory = gitDirectory(app, repository);
  const commit = await readCommit(directory, sha);
  const before = commit?.parents[0];
  const ref = BRANCHES + tree.branch;

  const declared =
    { workflow_dispatch: workflow.on.dispatchInputs, workflow_call: workflow.on.call?.inputs }[event] ?? {};
  const inputs = requireInputs(declared, pairsOf("--input", options.input));
  const isPull = event.startsWith("pull_request");
  const base = { ref: repository.defaultBranch, sha: snapshot.refs.get(BRANCHES + repository.defaultBranch) ?? sha };
  const headCommit = commit && githubPushedCommit(app.url, repository, commit);

  const payloads: Record<string, JsonObject> = {
    push: {
      ref,
      before: before ?? NO_COMMIT,
      after: sha,
      head_commit: headCommit,
      commits: headCommit ? [headCommit] : [],
    },
    pull_request: {
      action: "synchronize",
      number: 1,
      pull_request: { number: 1, draft: false, head: { ref: tree.branch, sha }, base },
    },
    schedule: { schedule: workflow.on.schedules[0]?.cron },
    workflow_dispatch: { ref, inputs: mapValues(inputs, toText) },
  };
  return {
    repository,
    event,
    ref,
    sha,
    title: commit?.message ?? "",
    sender: { id: repository.ownerId, name: repository.owner, isJob: false },
    payload: { ...payloads[isPull ? "pull_request" : event], ...(await readPayload(options.payload)) },
    inputs,
    changed: before ? await changedPaths(directory, before, sha) : undefined,
    headRef: isPull ? tree.branch : undefined,
    baseRef: isPull ? base.ref : undefined,
    selection: { jobs, matrix: pairsOf("--matrix", options.matrix) },
  };
}

async function readPayload(file: string | undefined): Promise<JsonObject> {
  try {
    const payload: unknown = file ? await Bun.file(file).json() : {};
    if (isObject(payload)) return payload;
  } catch (error) {
    refuse("invalid", `Cannot read the payload ${file}: ${messageOf(error)}`);
  }
  return refuse("invalid", `The payload ${file} must hold a JSON object.`);
}
