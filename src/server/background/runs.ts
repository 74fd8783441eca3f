import { MINUTE, SECOND } from "../../common/time.ts";
import { dispatchRefUpdate, registerDefaultBranch } from "../../engine/dispatch/push.ts";
import { dispatchSchedule, sweepSchedules } from "../../engine/dispatch/schedule.ts";
import { cancelTriggeredRun, fireTrigger, returnVerdict } from "../../engine/dispatch/trigger.ts";
import { dispatchWorkflowRun } from "../../engine/dispatch/workflow-run.ts";
import { lookIntoReuse } from "../../engine/reuse/decide.ts";
import { expireEntries } from "../../engine/reuse/entries.ts";
import { sweepTimers } from "../../engine/settle/sweep.ts";
import { expelFromShells } from "../../engine/shells/expulsion.ts";
import { sweepMachines } from "../../engine/shells/keeping.ts";
import { sweepShells } from "../../engine/shells/open-shells.ts";
import type { BackgroundWork } from "./background-work.ts";

export const RUNS: BackgroundWork = {
  subscribe(app) {
    app.outbox.subscribe("triggers", "ref.updated", (event) => dispatchRefUpdate(app, event), "ref");
    app.outbox.subscribe("triggers", "default_branch.changed", (event) => registerDefaultBranch(app, event));
    app.outbox.subscribe("triggers", "schedule.due", (event) => dispatchSchedule(app, event));
    app.outbox.subscribe("triggers", "run.transitioned", (event) => dispatchWorkflowRun(app, event));
    app.outbox.subscribe("triggering jobs", "run.transitioned", (event) => returnVerdict(app, event));
    app.outbox.subscribe("triggering jobs", "try.transitioned", (event) => returnVerdict(app, event));
    app.outbox.subscribe("triggering jobs", "trigger.due", (event) => fireTrigger(app, event));
    app.outbox.subscribe("triggering jobs", "trigger.cancelled", (event) => cancelTriggeredRun(app, event));
    app.outbox.subscribe("reuse", "reuse.asked", (event) => lookIntoReuse(app, event));
  },
  sweeps: [
    { name: "old entries for reuse", every: MINUTE, run: expireEntries },
    { name: "leases and deadlines", every: SECOND, run: sweepTimers },
    { name: "schedules", every: SECOND, run: sweepSchedules },
    { name: "kept machines", every: 5 * SECOND, run: sweepMachines },
    { name: "shells", every: 5 * SECOND, run: sweepShells },
    { name: "access to shells", every: 2 * SECOND, run: expelFromShells },
  ],
};
