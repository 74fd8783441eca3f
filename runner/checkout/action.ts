// The two ways in which a job comes to use the runner's own checkout.

import { mapValues } from "../../src/common/json.ts";
import { messageOf } from "../../src/common/refusal.ts";
import { isCheckoutAction } from "../../src/workflow/references.ts";
import type { Job } from "../job/job.ts";
import type { PastCheckout } from "../job/state.ts";
import type { StepLog } from "../job/step-log.ts";
import type { CommandFiles } from "../steps/command-files.ts";
import { processEnvironment } from "../steps/environment.ts";
import type { RunningStep } from "../steps/running-step.ts";
import { type Checkout, checkOut, removeCredentials, restoreCredentials } from "./checkout.ts";
import { Credentials } from "./credentials.ts";
import { readInputs, readServer } from "./inputs.ts";
import { type CheckoutRequest, narrowing, ownCommit } from "./request.ts";

/** The checkouts whose credentials a post step has yet to remove. */
const persisted = new WeakMap<object, Checkout>();

/** Other code, such as a fork's head under pull_request_target, must not bring its hooks with it. */
export function checksOutOwnCommit(job: Job, uses: string, inputs: Record<string, string>): boolean {
  if (!isCheckoutAction(uses)) return false;
  const own = ownCommit(job);
  const { repository, ref = "", path = "" } = mapValues(inputs, (value) => value.trim());
  const isOwnRepository = (repository || own.repository).toLowerCase() === own.repository.toLowerCase();
  const isOwnRef = ["", own.commit, own.ref].includes(ref);
  const isOwnServer = !readServer(job, inputs["github-server-url"]?.trim() ?? "");
  return isOwnRepository && isOwnRef && isOwnServer && ["", ".", "./"].includes(path);
}

/** For a job with no checkout step. It uses the attempt's credential, so it works whatever `permissions` says. */
export async function checkOutImplicitly(job: Job, log: StepLog): Promise<void> {
  const written = job.assignment.job.reviewos?.checkout ?? true;
  if (written === false) return;
  const { depth = 0, sparse, submodules, lfs } = written === true ? {} : written;
  const request: CheckoutRequest = {
    ...ownCommit(job),
    folder: job.folders.workspace,
    token: job.assignment.credential,
    depth,
    sparse: narrowing(job) ?? (sparse && { patterns: sparse, cone: true }),
    submodules: submodules === true ? "top" : submodules || undefined,
    lfs,
    safeDirectory: true,
    isImplicit: true,
  };
  const credentials = new Credentials(job, request);
  const { commit } = await checkOut({ job, request, credentials, env: job.machine.inherited, signal: job.cancelled });
  log.write(`Checked out ${request.repository} at ${commit}`);
}

export async function runCheckoutAction(
  step: RunningStep,
  uses: string,
  inputs: Record<string, string>,
): Promise<void> {
  if (step.stage === "post") return runPostStep(step);
  const { job } = step.frame;
  const request = readInputs(job, uses, inputs);
  const env = processEnvironment(step, {} as CommandFiles, { argv: [], directory: request.folder });
  const checkout = { job, request, credentials: new Credentials(job, request), env, signal: step.cancelled };
  if (request.persist) persisted.set(step.node, checkout);

  const { ref, commit } = await checkOut(checkout);
  Object.assign(step.outputs, { ref: request.ref || ref, commit });
  step.log.write(`Checked out ${request.repository} at ${commit}`);
}

/** For an attempt that carries on: the last one's post step removed the credentials, and its token has ended. */
export async function renewCheckout(job: Job, { node, uses, inputs }: PastCheckout, log: StepLog): Promise<void> {
  const request = readInputs(job, uses, inputs);
  if (!request.persist) return;
  const checkout = {
    job,
    request,
    credentials: new Credentials(job, request),
    env: job.machine.inherited,
    signal: job.cancelled,
  };
  persisted.set(node, checkout);
  await restoreCredentials(checkout).catch((error) => {
    log.write(`The checkout's credentials could not be put back: ${messageOf(error)}`, "warning");
  });
}

/** It fails no job, whatever the steps have done to the repository. */
async function runPostStep({ node, log, cancelled }: RunningStep): Promise<void> {
  const checkout = persisted.get(node);
  if (!checkout) return;
  try {
    await removeCredentials({ ...checkout, signal: cancelled });
    log.write("Removed the checkout's credentials");
  } catch (error) {
    log.write(`The checkout's credentials may not all have been removed: ${messageOf(error)}`, "warning");
  }
}
