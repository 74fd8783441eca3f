import type { EventOptions } from "../../engine/dispatch/made-up-event.ts";
import { BRANCHES } from "../../git/refs.ts";
import { type ExecOptions, pairsOf, readPayload } from "./options.ts";
import type { Stage } from "./stage.ts";

export async function eventOptionsOf(
  { repository, tree, snapshot }: Stage,
  options: ExecOptions,
): Promise<EventOptions> {
  return {
    repository,
    ref: BRANCHES + tree.branch,
    sha: snapshot.sha,
    sender: { id: repository.ownerId, name: repository.owner, isJob: false },
    pull: { number: 1, branch: tree.branch, baseSha: snapshot.refs.get(BRANCHES + repository.defaultBranch) },
    inputs: pairsOf("--input", options.input),
    matrix: pairsOf("--matrix", options.matrix),
    payload: await readPayload(options.payload),
  };
}
