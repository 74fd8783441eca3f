// A report, as the API returns it and the pages draw it.
import * as v from "valibot";

const Measured = v.nullable(v.number());
const Share = v.pipe(Measured, v.description("From 0 to 1. Null if there was nothing to measure."));
const Named = v.pipe(v.nullable(v.string()), v.description("Null for runners that are in no queue."));

export const RunFigures = v.object({
  runs: v.number(),
  succeeded: v.number(),
  failed: v.number(),
  cancelled: v.number(),
  success_rate: Share,
  retry_rate: Share,
  failed_by_flaky_tests: v.number(),
  jobs_reused: v.number(),
  minutes_saved: v.pipe(v.number(), v.description("How long the reused jobs took when they really ran.")),
  duration_p50_ms: Measured,
  duration_p95_ms: Measured,
});
export type RunFigures = v.InferOutput<typeof RunFigures>;

export const JobFigures = v.object({
  jobs: v.number(),
  minutes: v.number(),
  wait_p50_ms: Measured,
  wait_p95_ms: Measured,
});
export type JobFigures = v.InferOutput<typeof JobFigures>;

const BOTH = { ...RunFigures.entries, ...JobFigures.entries };

export const Report = v.object({
  total: v.object(BOTH),
  previous: v.pipe(v.object(BOTH), v.description("The total of as many days, just before the window.")),
  days: v.array(v.object({ day: v.string(), ...BOTH })),
  workflows: v.array(v.object({ repository: v.string(), workflow: v.string(), path: v.string(), ...BOTH })),
  repositories: v.array(v.object({ repository: v.string(), ...BOTH })),
  owners: v.array(v.object({ owner: v.string(), ...BOTH })),
  failures: v.array(
    v.object({ repository: v.string(), workflow: v.string(), job: v.string(), step: v.string(), failures: v.number() }),
  ),
  queues: v.array(v.object({ pool: Named, queue: Named, ...JobFigures.entries })),
  pools: v.array(v.object({ pool: Named, ...JobFigures.entries })),
  utilisation: v.pipe(
    v.array(v.object({ pool: Named, queue: Named, busy_minutes: v.number(), idle_minutes: v.number(), share: Share })),
    v.description("Only in the instance's report, since repositories share runners."),
  ),
});
export type Report = v.InferOutput<typeof Report>;
