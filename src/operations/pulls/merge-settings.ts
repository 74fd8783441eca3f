import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { wakeAutoMerges } from "../../forge/auto-merge/records.ts";
import { allowedMethods } from "../../forge/pulls/merge-methods.ts";
import { MERGE_METHODS } from "../../forge/pulls/pulls.ts";
import { wakeQueue } from "../../forge/queue/entries.ts";
import type { Repository } from "../../forge/repositories.ts";
import { Nothing } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const FIELDS = { merge: "allow_merge_commit", squash: "allow_squash_merge", rebase: "allow_rebase_merge" } as const;

const MergeSettings = v.object({
  allow_merge_commit: YesOrNo,
  allow_squash_merge: YesOrNo,
  allow_rebase_merge: YesOrNo,
  delete_branch_on_merge: YesOrNo,
});
export type MergeSettings = v.InferOutput<typeof MergeSettings>;

const OneSettings = v.object({
  settings: v.object(v.entriesFromList([...Object.values(FIELDS), "delete_branch_on_merge"], v.boolean())),
});

function settingsOf(repository: Repository): MergeSettings {
  const methods = allowedMethods(repository);
  return {
    allow_merge_commit: methods.includes("merge"),
    allow_squash_merge: methods.includes("squash"),
    allow_rebase_merge: methods.includes("rebase"),
    delete_branch_on_merge: repository.deletesMergedBranches === 1,
  };
}

export const showMergeSettings = repositoryOperation({
  route: "GET /api/repos/merge-settings",
  summary: "Read which merge methods are allowed, and whether merged branches are deleted",
  ability: "repository:read",
  input: Nothing,
  output: OneSettings,
  read: ({ repository }) => ({ settings: settingsOf(repository) }),
});

export const updateMergeSettings = repositoryOperation({
  route: "POST /api/repos/merge-settings",
  summary: "Change which merge methods are allowed, or whether merged branches are deleted",
  ability: "repository:settings",
  audit: "merge_settings.updated",
  input: v.partial(MergeSettings),
  output: OneSettings,
  commit: ({ app, repository }, changes) => {
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    const settings: MergeSettings = { ...settingsOf(repository), ...Object.fromEntries(given) };
    const methods = MERGE_METHODS.filter((method) => settings[FIELDS[method]]);
    if (methods.length === 0) refuse("invalid", "Allow at least one method, or nothing could be merged.");
    const columns = { mergeMethods: methods.join(","), deletesMergedBranches: settings.delete_branch_on_merge };
    app.db.update("repositories", { id: repository.id }, columns);
    // Those that wait with a method which is no longer allowed are told now.
    wakeQueue(app, repository.id);
    wakeAutoMerges(app, repository.id);
    return { settings };
  },
});
