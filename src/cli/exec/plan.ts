// `--plan`: the graph as far as the file alone can tell it.

import type { Choice } from "../../engine/dispatch/choose.ts";
import { writtenLegs } from "../../engine/dispatch/matrices.ts";
import { hasValues } from "../../workflow/matrix.ts";
import { kindOf } from "../../workflow/schema/extensions.ts";
import type { JobDefinition } from "../../workflow/schema/jobs.ts";
import { harmless, paint, table } from "../terminal.ts";

/** `legs` is absent without a matrix, and null when the matrix is known only during the run. */
type PlannedJob = {
  key: string;
  stage: number;
  kind: string;
  needs: string[];
  if?: string;
  uses?: string;
  legs?: string[] | null;
};
export type WorkflowPlan = { path: string; event: string; jobs: PlannedJob[] };

export function planOf({ path, event, workflow, jobs: chosen }: Choice, wanted: Record<string, string>): WorkflowPlan {
  const stages = new Map<string, number>();
  const stageOf = (key: string): number => {
    return stages.getOrInsertComputed(key, () => 1 + Math.max(0, ...(workflow.jobs[key]?.needs ?? []).map(stageOf)));
  };
  const jobs = Object.entries(workflow.jobs)
    .filter(([key]) => chosen?.includes(key) ?? true)
    .map(([key, job]): PlannedJob => {
      const uses = "uses" in job ? job.uses : undefined;
      return {
        key,
        stage: stageOf(key),
        kind: kindOf(job),
        needs: job.needs,
        if: job.if,
        uses,
        legs: legsOf(job, wanted),
      };
    });
  return { path, event, jobs: jobs.sort((a, b) => a.stage - b.stage) };
}

function legsOf(job: JobDefinition, wanted: Record<string, string>): PlannedJob["legs"] {
  const legs = writtenLegs(job);
  if (!legs) return legs;
  return legs.filter((leg) => hasValues(leg, wanted)).map(({ label }) => label);
}

export function formatPlan({ path, event, jobs }: WorkflowPlan): string {
  const rows = jobs.flatMap((job) => {
    const notes = [
      job.needs.length > 0 && `needs ${job.needs.join(", ")}`,
      job.if && `if ${job.if.trim().replace(/\s+/g, " ")}`,
      job.uses ? `calls ${job.uses}` : job.kind !== "steps" && job.kind,
      job.legs === null && "its matrix is worked out during the run",
    ];
    const names = job.legs?.map((label) => `${job.key} (${label})`) ?? [job.key];
    return names.map((name) => [
      `  ${job.stage}`,
      harmless(name),
      paint("gray", harmless(notes.filter(Boolean).join("; "))),
    ]);
  });
  return `${paint("bold", `${path}, on ${event}`)}\n${table(rows)}`;
}
