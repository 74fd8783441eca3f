// Where each of a job's `env` and `defaults` was written, and what it overrode. Values are as written, never evaluated.
import { isObject } from "../../common/json.ts";
import { narrowest } from "../../secrets/holders.ts";
import type { Db } from "../../store/database.ts";
import type { Job } from "../records/jobs.ts";
import { inputOf } from "../records/runs.ts";
import { loadDefinitions } from "../records/versions.ts";

type Written = { name: string; level: string; value: string };
export type ExplainedSetting = Written & { overrides: Written[] };

export function explainSettings(db: Db, job: Job): Record<"env" | "defaults", ExplainedSetting[]> {
  const input = inputOf(db, { id: job.runId });
  const workflow = loadDefinitions(db, input.sources)[job.source];
  const definition = workflow?.jobs[job.key];
  if (!definition || !("steps" in definition)) return { env: [], defaults: [] };
  return {
    env: explain({ job: definition.env, trigger: input.env, workflow: workflow?.env }),
    defaults: explain({ job: definition.defaults?.run, workflow: workflow?.defaults?.run }),
  };
}

/** `levels` is narrowest first. */
function explain(levels: Record<string, unknown>): ExplainedSetting[] {
  const rows = Object.entries(levels).flatMap(([level, mapping]) => {
    if (!mapping) return [];
    const entries = Object.entries(isObject(mapping) ? mapping : { "(computed)": mapping });
    return entries.map(([name, value]) => ({ name, level, value: String(value) }));
  });
  return narrowest(rows);
}
