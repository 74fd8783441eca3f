// Decides what becomes of a job once its needs have finished: whether it runs, as how many jobs, and with what.

import { allOf, quote } from "../../common/words.ts";
import { withinEffortLimit } from "../../workflow/effort.ts";
import { ExpressionError } from "../../workflow/expressions/syntax.ts";
import type { Job } from "../records/jobs.ts";
import { conditionHolds } from "./contexts.ts";
import type { Graph } from "./graph.ts";
import { planLegs } from "./legs.ts";
import { whyPluginsFail } from "./plugins.ts";
import { whySkipped } from "./skips.ts";
import { hold, move, type Transition } from "./transitions.ts";

const MOST_JOBS_IN_A_RUN = 5000;

export function planJobs(graph: Graph): Transition[] {
  let room = MOST_JOBS_IN_A_RUN - graph.jobs.size;
  const plan = (job: Job): Transition[] => {
    if (job.plan) return [];
    try {
      const excuse = whySkipped(graph, job);
      if (excuse) return [move(job, "skipped", excuse)];
      const fault = whyPluginsFail(graph, job);
      if (fault) return [move(job, "failed", fault)];
      const unfinished = graph.unfinishedNeeds(job);
      if (unfinished.length > 0) return hold(job, `Waiting for ${allOf(unfinished)}.`);
      if (!conditionHolds(graph, job)) return [passOver(graph, job)];
      const legs = planLegs(graph, job);
      room -= legs.length - 1;
      if (room < 0) return [move(job, "failed", `The run would have more than ${MOST_JOBS_IN_A_RUN} jobs, the limit.`)];
      return [{ type: "plan", job, legs }];
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      return [move(job, "failed", error.message)];
    }
  };
  return withinEffortLimit(() => graph.jobs.inState("blocked").flatMap(plan));
}

function passOver(graph: Graph, job: Job): Transition {
  const cancellation = graph.cancellation(job);
  if (cancellation) return move(job, "cancelled", cancellation);
  const { blocker } = graph.upstream(job);
  const condition = graph.definition(job).if?.trim();
  const fate = blocker?.outcome === "failed" ? "failed" : `was ${blocker?.outcome}`;
  const reasons = [
    blocker && `Its dependency ${quote(blocker.key)} ${fate}.`,
    condition && `Its condition is not met: ${condition}`,
  ];
  return move(job, "skipped", reasons.filter(Boolean).join(" "));
}
