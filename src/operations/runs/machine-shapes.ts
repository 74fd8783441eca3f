// What can be done with a job's machine, and who has been on it.
import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { whyNotCarryOn } from "../../engine/control/carry-on.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { keptMachineOf, whyNotKept } from "../../engine/records/kept-machines.ts";
import { whyClosed } from "../../engine/shells/entry.ts";
import { listVisits } from "../../results/shell-visits.ts";
import type { Db } from "../../store/database.ts";
import { Time } from "../fields.ts";

export const MachineSummary = v.object({
  takes_shells: v.boolean(),
  kept_until: v.nullable(Time),
  failed_step: v.pipe(v.nullable(v.string()), v.description("The step that a new attempt can start from.")),
  obstacle: v.pipe(v.nullable(v.string()), v.description("For a failed job, why no attempt can start from a step.")),
  visits: v.array(v.object({ user: v.string(), opened_at: Time })),
});
export type MachineSummary = v.InferOutput<typeof MachineSummary>;

export function summariseMachine(db: Db, job: Job): MachineSummary {
  const hasFailed = job.state === "failed" && job.replacedIn === null && job.runnerName !== null;
  const kept = hasFailed ? keptMachineOf(db, job.id) : undefined;
  const obstacle = hasFailed ? whyNotCarryOn(db, job) : undefined;
  return {
    takes_shells: job.kind === "steps" && whyClosed(db, job) === undefined,
    kept_until: kept && !whyNotKept(kept) ? isoTime(kept.expiresAt) : null,
    failed_step: obstacle ? null : (kept?.step ?? null),
    obstacle: obstacle ?? null,
    visits: listVisits(db, job.id).map(({ userName, openedAt }) => ({ user: userName, opened_at: isoTime(openedAt) })),
  };
}
