// The event that a run of a working tree is made to look like. Filters are not applied: the workflow was asked for.
import type { Sender } from "../../accounts/actor.ts";
import { type JsonObject, mapValues } from "../../common/json.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { changedPaths, readCommit } from "../../git/commits.ts";
import { NO_COMMIT } from "../../git/refs.ts";
import { githubPushedCommit } from "../../github/pushes.ts";
import type { App } from "../../store/app.ts";
import { toText } from "../../workflow/expressions/values.ts";
import { requireInputs } from "../../workflow/inputs.ts";
import type { Choice } from "./choose.ts";
import type { Origin } from "./files.ts";
import type { Trigger } from "./start-run.ts";

export type EventOptions = Origin & {
  sender: Sender;
  /** What the changed files are counted from. By default, the commit's parent. */
  before?: string;
  /** The pull request, for the events that have one. Its base is the default branch. */
  pull: { number: number; branch: string; baseSha?: string };
  inputs: JsonObject;
  matrix: Record<string, string>;
  /** Lies over the payload. */
  payload: JsonObject;
};

/** Returns the trigger for each of the workflows that are chosen. */
export async function makeUpEvent(app: App, options: EventOptions): Promise<(choice: Choice) => Trigger> {
  const { repository, ref, sha, sender, matrix, pull } = options;
  const directory = gitDirectory(app, repository);
  const commit = await readCommit(directory, sha);
  const before = options.before ?? commit?.parents[0];
  const changed = before ? await changedPaths(directory, before, sha) : undefined;
  const base = { ref: repository.defaultBranch, sha: pull.baseSha ?? sha };
  const headCommit = commit && githubPushedCommit(app.url, repository, commit);

  return ({ event, workflow, jobs }) => {
    const declared =
      { workflow_dispatch: workflow.on.dispatchInputs, workflow_call: workflow.on.call?.inputs }[event] ?? {};
    const inputs = requireInputs(declared, options.inputs);
    const isPull = event.startsWith("pull_request");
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
        number: pull.number,
        pull_request: { number: pull.number, draft: false, head: { ref: pull.branch, sha }, base },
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
      sender,
      payload: { ...payloads[isPull ? "pull_request" : event], ...options.payload },
      inputs,
      changed,
      headRef: isPull ? pull.branch : undefined,
      baseRef: isPull ? base.ref : undefined,
      selection: { jobs, matrix },
    };
  };
}
