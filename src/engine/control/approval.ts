import { refuse } from "../../common/refusal.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import type { Run } from "../records/runs.ts";
import { settle } from "../settle/settle.ts";

export function decideForkRun(app: App, run: Run, isApproved: boolean, by: string): void {
  if (!run.awaitsApproval || isFinished(run.state)) {
    refuse("conflict", `Run ${run.number} is not waiting for approval.`);
  }
  settle(app, run.id, () => {
    if (isApproved) return [{ type: "approve run" }];
    return [{ type: "cancel run", cancellation: "forced", reason: `Refused by ${by}.` }];
  });
}
