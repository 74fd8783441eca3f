// The two ways in which a job comes to use the runner's own checkout.

import { resolve } from "node:path";
import { mapValues } from "../../src/common/json.ts";
import { quote } from "../../src/common/words.ts";
import type { Action } from "../../src/workflow/schema/action.ts";
import type { Job } from "../job/job.ts";
import type { StepLog } from "../job/step-log.ts";
import { isInside } from "../machine/mounts.ts";
import type { RunningStep } from "../steps/process.ts";
import { type Checkout, checkOut } from "./checkout.ts";

const INPUT_DEFAULTS = {
  repository: "${{ github.repository }}",
  ref: "",
  token: "${{ github.token }}",
  path: "",
  clean: "true",
  "persist-credentials": "true",
  "fetch-depth": "1",
  "fetch-tags": "false",
  "sparse-checkout": "",
  "sparse-checkout-cone-mode": "true",
  submodules: "false",
  lfs: "false",
  // These three change nothing about the files that arrive.
  filter: "",
  "show-progress": "",
  "set-safe-directory": "",
};

/** Stands in for actions/checkout on a server that has no actions host. */
export const CHECKOUT_ACTION: Action = {
  inputs: mapValues(INPUT_DEFAULTS, (value) => ({ default: value })),
  outputs: {},
  runs: { using: "composite", steps: [] },
};

export function isCheckoutAction(uses: string): boolean {
  return /^(https?:\/\/[^/]+\/)?actions\/checkout@/i.test(uses);
}

function ownCommit({ assignment }: Job): Pick<Checkout, "repository" | "ref" | "sha"> {
  const { repository, ref, sha } = assignment.contexts.github;
  return { repository: String(repository), ref: String(ref), sha: String(sha) };
}

/** Other code, such as a fork's head under pull_request_target, must not bring its hooks with it. */
export function checksOutOwnCommit(job: Job, uses: string, inputs: Record<string, string>): boolean {
  const own = ownCommit(job);
  const { repository, ref = "", path = "" } = mapValues(inputs, (value) => value.trim());
  const isOwnRepository = (repository || own.repository).toLowerCase() === own.repository.toLowerCase();
  return (
    isCheckoutAction(uses) && isOwnRepository && ["", own.sha, own.ref].includes(ref) && ["", ".", "./"].includes(path)
  );
}

/** For a job with no checkout step. It uses the attempt's credential, so it works whatever `permissions` says. */
export async function checkOutImplicitly(job: Job, log: StepLog): Promise<void> {
  const written = job.assignment.job.reviewos?.checkout ?? true;
  if (written === false) return;
  const { depth = 0, sparse, submodules, lfs } = written === true ? {} : written;
  const checkout: Checkout = {
    ...ownCommit(job),
    folder: job.folders.workspace,
    token: job.assignment.credential,
    depth,
    sparse: sparse && { patterns: sparse, cone: true },
    submodules: submodules === true ? "top" : submodules || undefined,
    lfs,
    mayBorrow: true,
  };
  const { sha } = await checkOut(job, checkout, job.cancelled);
  log.write(`Checked out ${checkout.repository} at ${sha}`);
}

export async function runCheckoutAction(step: RunningStep, given: Record<string, string>): Promise<void> {
  const { job } = step.frame;
  const inputs = mapValues(given, (value) => value.trim()) as typeof INPUT_DEFAULTS;
  const isOn = (name: keyof typeof INPUT_DEFAULTS): boolean => inputs[name].toLowerCase() === "true";

  const folder = resolve(job.folders.workspace, inputs.path);
  if (!isInside(folder, job.folders.workspace)) throw new Error(`${inputs.path} is outside the workspace.`);
  const own = ownCommit(job);
  const repository = inputs.repository || own.repository;
  if (!/^[\w.-]+\/[\w.-]+$/.test(repository)) throw new Error(`The repository ${quote(repository)} is not owner/name.`);

  const isOwnCommit = !inputs.ref && repository.toLowerCase() === own.repository.toLowerCase();
  const patterns = inputs["sparse-checkout"]
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const recursive = inputs.submodules.toLowerCase() === "recursive" ? "recursive" : undefined;
  const checkout: Checkout = {
    ...(isOwnCommit ? own : { repository, ref: inputs.ref }),
    folder,
    token: inputs.token,
    depth: Math.max(Math.floor(Number(inputs["fetch-depth"] || 1)) || 0, 0),
    tags: isOn("fetch-tags"),
    sparse: patterns.length > 0 ? { patterns, cone: isOn("sparse-checkout-cone-mode") } : undefined,
    submodules: isOn("submodules") ? "top" : recursive,
    lfs: isOn("lfs"),
    clean: isOn("clean"),
    keepToken: isOn("persist-credentials"),
  };
  const { ref, sha } = await checkOut(job, checkout, step.cancelled);
  Object.assign(step.outputs, { ref: isOwnCommit ? ref : inputs.ref, commit: sha });
  step.log.write(`Checked out ${repository} at ${sha}`);
}
