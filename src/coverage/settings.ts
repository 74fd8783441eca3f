import type { StandInChoice } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";

/** The minimums are percentages. */
export type CoverageSettings = {
  minimumPatch: number | null;
  minimumProject: number | null;
  codecovStandIn: StandInChoice;
};

declare module "../store/outbox.ts" {
  interface Events {
    "coverage.minimums_changed": Record<never, never>;
  }
}

const DEFAULTS: CoverageSettings = { minimumPatch: null, minimumProject: null, codecovStandIn: "without_token" };

export function coverageSettingsOf(db: Db, repositoryId: number): CoverageSettings {
  const sql =
    "SELECT minimumPatch, minimumProject, codecovStandIn FROM coverage_settings WHERE repositoryId = $repositoryId";
  return db.get(sql, { repositoryId }) ?? DEFAULTS;
}

export function hasMinimum({ minimumPatch, minimumProject }: CoverageSettings): boolean {
  return minimumPatch !== null || minimumProject !== null;
}

export function saveCoverageSettings({ db, outbox }: App, repositoryId: number, settings: CoverageSettings): void {
  const before = coverageSettingsOf(db, repositoryId);
  db.run("REPLACE INTO coverage_settings VALUES ($repositoryId, $minimumPatch, $minimumProject, $codecovStandIn)", {
    repositoryId,
    ...settings,
  });
  if (before.minimumPatch !== settings.minimumPatch || before.minimumProject !== settings.minimumProject) {
    outbox.emit(repositoryId, "coverage.minimums_changed", {});
  }
}
