// Runs of a working tree, or of a few changed files, that no branch has.
import type { JsonObject } from "../../common/json.ts";
import type { ChangeContext } from "../../forge/change-context.ts";
import { personFor } from "../../forge/commit-person.ts";
import { tipOf } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { writeCommit } from "../../git/merge.ts";
import { KEPT, updateRefs } from "../../git/update-refs.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { requireSmallPayload } from "../payload-size.ts";
import type { Run } from "../records/runs.ts";
import { triedRef } from "../records/tried.ts";
import { chooseAmong } from "./choose.ts";
import { readWorkflowFiles } from "./files.ts";
import { makeUpEvent } from "./made-up-event.ts";
import { requireMatrixKeys } from "./matrices.ts";
import { gatherSources } from "./sources.ts";
import { startRun } from "./start-run.ts";

export type TryRequest = {
  tree: string;
  parent?: string;
  /** The caller's own name for their line of work. It need not be on the server. */
  branch: string;
  title: string;
  workflow?: string;
  event?: string;
  jobs?: string[];
  matrix: Record<string, string>;
  inputs: JsonObject;
  payload: JsonObject;
};

export async function prepareTry(context: ChangeContext, request: TryRequest): Promise<PreparedChange<Run[]>> {
  const { app, repository, sender } = context;
  const { tree, parent, branch, title, inputs, matrix, payload } = request;
  requireSmallPayload("inputs", inputs);
  requireSmallPayload("payload", payload);
  const directory = gitDirectory(app, repository);
  // Always a new commit, even of an unchanged tree, so that nothing about the try is ever found under a branch's commit.
  const author = personFor(app, sender.name);
  const message = `${title}\n\nTried, and on no branch.`;
  const sha = await writeCommit(directory, {
    tree,
    parents: parent ? [parent] : [],
    message,
    author,
    committer: author,
  });

  const origin = { repository, ref: triedRef(sender.id, branch), sha };
  const baseSha = tipOf(app.db, repository, repository.defaultBranch);
  const before = tipOf(app.db, repository, branch) ?? baseSha;
  // No pull request has the number 0, so nothing that the run does is put down to a real one.
  const pull = { number: 0, branch, baseSha };
  const [files, triggerFor] = await Promise.all([
    readWorkflowFiles(app, origin),
    makeUpEvent(app, { ...origin, sender, before, pull, inputs, matrix, payload }),
  ]);
  const choices = chooseAmong(files, request);
  requireMatrixKeys(choices, Object.keys(matrix));

  const starts: PreparedChange<Run>[] = [];
  for (const choice of choices) {
    const file = { origin, path: choice.path, version: choice.version };
    const trigger = triggerFor(choice);
    const gathered = await gatherSources(app, file);
    starts.push(() => startRun(app, trigger, file, gathered));
  }
  await updateRefs(directory, [[KEPT + sha, sha]]);
  return () => starts.map((start) => start());
}
