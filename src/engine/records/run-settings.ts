import * as v from "valibot";
import { Words, YesOrNo } from "../../common/fields.ts";
import type { Db } from "../../store/database.ts";
import { whyNotPattern } from "../../workflow/patterns.ts";

const Patterns = v.pipe(
  Words,
  v.maxLength(100),
  v.everyItem((pattern) => whyNotPattern(pattern) === undefined, "must be patterns such as windows-*"),
);

export const DefaultToken = v.picklist(["unset", "read", "write"]);
export type DefaultToken = v.InferOutput<typeof DefaultToken>;

/** How one repository's workflows are run. */
export const RunSettings = v.object({
  /** Jobs that ask for one of these labels are skipped, for the machines that the instance does not have. */
  skipped_labels: Patterns,
  /** Jobs that are reused although their file does not say so, as `test` or `ci.yml/test`. */
  reused_jobs: Patterns,
  /** Whose pull requests from forks wait for approval. */
  fork_run_approval: v.picklist(["first-time", "always", "never"]),
  run_drafts: YesOrNo,
  /** For a job with no `permissions`. Unset, it follows the owner. */
  default_token: DefaultToken,
});
export type RunSettings = v.InferOutput<typeof RunSettings>;

const DEFAULTS: RunSettings = {
  skipped_labels: [],
  reused_jobs: [],
  fork_run_approval: "first-time",
  run_drafts: false,
  default_token: "unset",
};

export function runSettingsOf(db: Db, repositoryId: number): RunSettings {
  const sql = "SELECT settings FROM run_settings WHERE repositoryId = $repositoryId";
  return { ...DEFAULTS, ...JSON.parse(db.column<string>(sql, { repositoryId })[0] ?? "{}") };
}

export function changeRunSettings(db: Db, repositoryId: number, changes: Partial<RunSettings>): void {
  db.run(
    `INSERT INTO run_settings (repositoryId, settings) VALUES ($repositoryId, $changes)
     ON CONFLICT DO UPDATE SET settings = json_patch(settings, $changes)`,
    { repositoryId, changes: JSON.stringify(changes) },
  );
}
