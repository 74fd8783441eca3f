// What can be done with a job's machine: go into it, carry on from the failed step, or hold the next attempt.
import type { VNode } from "preact";
import { isFinished } from "../../src/protocol/states.ts";
import { ActionButton } from "../components/form.tsx";
import { When } from "../components/time.tsx";
import type { ShownJob, ShownRun } from "./shown.ts";

type MachineProps = { run: ShownRun; job: ShownJob["job"]; path: string };

export function ShellLink({ run, job, path }: MachineProps): VNode | null {
  if (!job.machine.takes_shells) return null;
  return (
    <a class="button" href={`${path}/run/${run.number}/shell?job=${job.id}`}>
      Open a shell
    </a>
  );
}

export function FailedMachine({ run, job }: Omit<MachineProps, "path">): VNode | null {
  const { kept_until: keptUntil, failed_step: step, obstacle } = job.machine;
  if (!step && !obstacle) return null;
  return (
    <div class="heading" id="machine">
      <p class="grow muted">
        {keptUntil && (
          <>
            Its machine is kept, and goes <When time={keptUntil} />.{" "}
          </>
        )}
        {step ? `A re-run can start from “${step}”.` : `A re-run has to start from the beginning. ${obstacle}`}
      </p>
      {isFinished(run.state) && (
        <div class="actions">
          {step && (
            <ActionButton name="rerun" values={{ scope: "job", job: job.id, from_failed_step: "true" }}>
              Re-run from the failed step
            </ActionButton>
          )}
          <ActionButton name="rerun" values={{ scope: "job", job: job.id, hold: "true" }}>
            Re-run and hold
          </ActionButton>
        </div>
      )}
    </div>
  );
}

export function Visits({ job }: { job: ShownJob["job"] }): VNode | null {
  const visitsByUser = [...Map.groupBy(job.machine.visits, ({ user }) => user)];
  if (visitsByUser.length === 0) return null;
  return (
    <p class="notice" id="visits">
      {visitsByUser.map(([user, visits]) => (
        <span key={user}>
          <a href={`/${user}`}>{user}</a> opened{" "}
          {visits.length > 1 ? `${visits.length} shells here, the last` : "a shell here"}{" "}
          <When time={visits.at(-1)?.opened_at ?? ""} />.{" "}
        </span>
      ))}
      Nothing that runs on this machine counts as passing any more.
    </p>
  );
}
