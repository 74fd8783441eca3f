// Whether a container action may run, which is decided before the job's first step.
import type { Action, DockerRuns } from "../../src/workflow/schema/action.ts";
import type { Job } from "../job/job.ts";
import type { JobEngine } from "./job-engine.ts";

export const IMAGE_PREFIX = "docker://";

/** For a `docker://` step, or a folder that has only a Dockerfile. */
export function bareAction(image: string): Action {
  return { inputs: {}, outputs: {}, runs: { using: "docker", image, "pre-if": "always()", "post-if": "always()" } };
}

/** Returns the engine, or says which of the policy and the machine is in the way. */
export function requireRunnable(job: Job, uses: string, { image }: DockerRuns): JobEngine {
  const { container_actions: allowed, trusted } = job.assignment;
  const isBuilt = !image.startsWith(IMAGE_PREFIX);
  if (allowed === "none" || (isBuilt && allowed !== "dockerfiles")) {
    const kind = isBuilt ? "builds an image from a Dockerfile" : "is a container action";
    const needed = isBuilt ? "dockerfiles" : "images";
    const fix = `It needs actions_containers = "${needed}" on the server, and the same in the owner's policy.`;
    throw new Error(`${uses} ${kind}, which the action policy does not allow. ${fix}`);
  }
  if (isBuilt && !trusted) throw new Error(`${uses} builds an image, which an untrusted job may not.`);
  if (!job.containers) {
    throw new Error(`${uses} is a container action, and this runner has no podman or docker for it.`);
  }
  return job.containers;
}
