// The Job and the Secret that make one runner.
import { randomBytes } from "node:crypto";
import * as v from "valibot";
import type { RunnerProfile } from "../../protocol/messages.ts";
import type { KubeJob } from "./cluster.ts";

/** Tells one controller's Jobs from another's in the same namespace. */
export const CONTROLLER_LABEL = "reviewos/controller";
export const JOB_LABEL = "reviewos/job";

// If the controller is gone for good, Kubernetes clears up by itself.
const SECONDS_KEPT_WHEN_FINISHED = 600;

const Container = v.looseObject({ env: v.optional(v.array(v.looseObject({ name: v.string() })), []) });

export const PodTemplate = v.object({
  metadata: v.optional(v.looseObject({ labels: v.optional(v.record(v.string(), v.string())) }), {}),
  spec: v.looseObject({ containers: v.tupleWithRest([Container], v.unknown()) }),
});
export type PodTemplate = v.InferOutput<typeof PodTemplate>;

export type Blueprint = { template: PodTemplate; url: string; profile: RunnerProfile };

/** The Job's name follows from the job's id, so Kubernetes itself refuses a second one. It starts suspended. */
export function describeJob(
  blueprint: Blueprint,
  controller: string,
  jobId: number,
): { job: object; secretName: string } {
  const name = `reviewos-${controller}-${jobId}`;
  // An earlier try's Secret may not have been collected yet.
  const secretName = `${name}-${randomBytes(3).toString("hex")}`;
  const labels = { [CONTROLLER_LABEL]: controller, [JOB_LABEL]: String(jobId) };
  const spec = {
    suspend: true,
    backoffLimit: 0,
    ttlSecondsAfterFinished: SECONDS_KEPT_WHEN_FINISHED,
    template: describePod(blueprint, labels, secretName),
  };
  return { job: { apiVersion: "batch/v1", kind: "Job", metadata: { name, labels }, spec }, secretName };
}

function describePod({ template, url, profile }: Blueprint, labels: object, secretName: string): object {
  const [runner, ...others] = template.spec.containers;
  const tags = Object.entries(profile.tags).map((pair) => pair.join("="));
  const own = [
    { name: "REVIEWOS_URL", value: url },
    { name: "REVIEWOS_TOKEN", valueFrom: { secretKeyRef: { name: secretName, key: "token" } } },
    { name: "REVIEWOS_LABELS", value: profile.labels.join(",") },
    { name: "REVIEWOS_TAGS", value: tags.join(",") },
    { name: "REVIEWOS_ISOLATION", value: profile.isolation },
    { name: "REVIEWOS_JOBS", value: "1" },
  ];
  const env = [...runner.env.filter(({ name }) => !own.some((variable) => variable.name === name)), ...own];
  return {
    metadata: { ...template.metadata, labels: { ...template.metadata.labels, ...labels } },
    spec: {
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      ...template.spec,
      restartPolicy: "Never",
      containers: [{ terminationMessagePolicy: "FallbackToLogsOnError", ...runner, env }, ...others],
    },
  };
}

export function describeSecret(
  { metadata: { name, uid, labels } }: KubeJob,
  secretName: string,
  token: string,
): object {
  const ownerReferences = [{ apiVersion: "batch/v1", kind: "Job", name, uid }];
  const metadata = { name: secretName, labels, ownerReferences };
  return { apiVersion: "v1", kind: "Secret", metadata, immutable: true, stringData: { token } };
}
