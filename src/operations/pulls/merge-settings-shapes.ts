// A repository's merge settings, which are changed by themselves or along with its others.
import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { wakeAutoMerges } from "../../forge/auto-merge/records.ts";
import { allowedMethods } from "../../forge/pulls/merge-methods.ts";
import { MERGE_METHODS } from "../../forge/pulls/pulls.ts";
import { wakeQueue } from "../../forge/queue/entries.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";

const FIELDS = { merge: "allow_merge_commit", squash: "allow_squash_merge", rebase: "allow_rebase_merge" } as const;

export const MergeSettings = v.object({
  allow_merge_commit: YesOrNo,
  allow_squash_merge: YesOrNo,
  allow_rebase_merge: YesOrNo,
  delete_branch_on_merge: YesOrNo,
});
export type MergeSettings = v.InferOutput<typeof MergeSettings>;

export const OneSettings = v.object({
  settings: v.object(v.entriesFromList([...Object.values(FIELDS), "delete_branch_on_merge"], v.boolean())),
});

export function settingsOf(repository: Repository): MergeSettings {
  const methods = allowedMethods(repository);
  return {
    allow_merge_commit: methods.includes("merge"),
    allow_squash_merge: methods.includes("squash"),
    allow_rebase_merge: methods.includes("rebase"),
    delete_branch_on_merge: repository.deletesMergedBranches === 1,
  };
}

export function changedSettings(repository: Repository, changes: Partial<MergeSettings>): MergeSettings {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const settings: MergeSettings = { ...settingsOf(repository), ...Object.fromEntries(given) };
  if (MERGE_METHODS.some((method) => settings[FIELDS[method]])) return settings;
  return refuse("invalid", "Allow at least one method, or nothing could be merged.");
}

export function saveMergeSettings(app: App, repository: Repository, changes: Partial<MergeSettings>): MergeSettings {
  const settings = changedSettings(repository, changes);
  const methods = MERGE_METHODS.filter((method) => settings[FIELDS[method]]);
  const columns = { mergeMethods: methods.join(","), deletesMergedBranches: settings.delete_branch_on_merge };
  app.db.update("repositories", { id: repository.id }, columns);
  // Those that wait with a method which is no longer allowed are told now.
  wakeQueue(app, repository.id);
  wakeAutoMerges(app, repository.id);
  return settings;
}
