// What lets a paused job go on: a person, or an event.

import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import { requireInputs } from "../../workflow/inputs.ts";
import type { GateField } from "../../workflow/schema/extensions.ts";
import type { InputDeclaration } from "../../workflow/schema/triggers.ts";
import { asOutputs } from "../advance/control.ts";
import { awaitsReview } from "../advance/environments.ts";
import { move, type Transition } from "../advance/transitions.ts";
import { requireSmallPayload } from "../payload-size.ts";
import type { Job } from "../records/jobs.ts";
import { hasEvent, type SentEvent, storeEvent, untakenEvents } from "../records/run-events.ts";
import type { Run } from "../records/runs.ts";
import { settle } from "../settle/settle.ts";
import { reviewDeployment } from "./deployment-reviews.ts";

declare module "../../store/outbox.ts" {
  interface Events {
    /** It comes before the job's own `gate.left`. */
    "gate.decided": { jobId: number; by: string; isApproved: boolean };
  }
}

const MOST_UNTAKEN_EVENTS = 100;

export type Verdict = { by: string; inputs: JsonObject; isApproved: boolean };

/** Answers a `block` job, or an environment's call for a review. Returns the jobs that it decided. */
export function decideGate(app: App, run: Run, candidates: Job[], verdict: Verdict): Job[] {
  const { by, isApproved } = verdict;
  const deployments = candidates.filter(awaitsReview);
  const decided = deployments.length > 0 ? deployments : [onlyGateAmong(candidates)];
  app.db.transaction(() => {
    for (const { id: jobId } of decided) app.outbox.emit(run.repositoryId, "gate.decided", { jobId, by, isApproved });
    if (deployments.length > 0) reviewDeployment(app, run, deployments, by, isApproved);
    else for (const gate of decided) answerBlock(app, run, gate, verdict);
  });
  return decided;
}

function onlyGateAmong(candidates: Job[]): Job {
  const [gate, another] = candidates.filter(({ state, plan }) => state === "paused" && plan?.block);
  if (!gate) refuse("conflict", whyNotOpenable(candidates[0]));
  if (another) refuse("invalid", `That names both ${quote(gate.name)} and ${quote(another.name)}. Give the full name.`);
  return gate;
}

function answerBlock(app: App, run: Run, gate: Job, { by, inputs, isApproved }: Verdict): void {
  requireSmallPayload("inputs", inputs);
  const outputs = isApproved && asOutputs(requireInputs(declarationsOf(gate.plan?.block?.fields ?? []), inputs));
  const decide = (job: Job): Transition => {
    if (!outputs) return move(job, "failed", `Rejected by ${by}.`);
    return move(job, "succeeded", `Opened by ${by}.`, { outputs, openedBy: by });
  };
  settle(app, run.id, ({ jobs }) => {
    const job = jobs.withId(gate.id);
    return job ? [decide(job)] : [];
  });
}

function whyNotOpenable(job: Job | undefined): string {
  const name = quote(job?.name ?? "");
  if (job?.kind !== "block" && !job?.plan?.steps?.environment) return `The job ${name} is not a gate.`;
  return `The gate ${name} is not waiting to be opened: it is ${job.state}. ${job.reason ?? ""}`.trim();
}

function declarationsOf(fields: GateField[]): Record<string, InputDeclaration> {
  return Object.fromEntries(
    fields.map(({ key, type, ...rest }) => [key, { ...rest, type: type === "select" ? "choice" : type }]),
  );
}

/** Returns false if an event of this name and key has been sent before, in which case nothing happens. */
export function sendEvent(app: App, run: Run, event: SentEvent): boolean {
  if (hasEvent(app.db, run.id, event)) return false;
  if (isFinished(run.state)) refuse("conflict", `Run ${run.number} has already ended as ${run.state}.`);
  if (untakenEvents(app.db, run.id).length >= MOST_UNTAKEN_EVENTS) {
    refuse("too_large", `The run is at its limit of ${MOST_UNTAKEN_EVENTS} events that no job has taken.`);
  }
  requireSmallPayload("payload", event.payload);
  app.db.transaction(() => {
    storeEvent(app.db, run.id, event);
    settle(app, run.id);
  });
  return true;
}
