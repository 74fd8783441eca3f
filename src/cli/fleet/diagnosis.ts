// Why a Job has not produced a runner, in the words that Kubernetes has for it.
import type { Condition, ContainerStatus, KubeEvent, KubeJob, Pod } from "./cluster.ts";

const ORDINARY_WAITS = ["ContainerCreating", "PodInitializing"];

export function endingOf({ status }: KubeJob): Condition | undefined {
  return status?.conditions?.find(
    ({ type, status }) => (type === "Complete" || type === "Failed") && status === "True",
  );
}

/** For a Job whose job is still waiting. `warnings` are the namespace's. Nothing, while it is merely starting. */
export function diagnose(job: KubeJob, pod: Pod | undefined, warnings: KubeEvent[]): string | undefined {
  const ending = endingOf(job);
  const warning = warnings.findLast(({ involvedObject }) => involvedObject.uid === (pod ?? job).metadata.uid);
  if (!pod) {
    const cause = ending ?? warning;
    return cause && `The Job ${job.metadata.name} has no pod. ${cause.reason}: ${cause.message}`;
  }

  const { conditions = [], initContainerStatuses = [], containerStatuses = [], message } = pod.status;
  const containers = [...initContainerStatuses, ...containerStatuses];
  const unscheduled = conditions.find(({ type, status }) => type === "PodScheduled" && status === "False");
  // A volume that does not mount or a network that does not come up shows only as an event.
  const stuck =
    containers.some(({ state }) => state?.waiting) && warning?.reason !== "FailedScheduling" ? warning : undefined;
  const cause =
    containers.map(troubleWith).find(Boolean) ??
    [unscheduled, stuck].flatMap((sign) => (sign ? `${sign.reason}: ${sign.message}` : []))[0] ??
    (ending && (message ?? "It ended without taking the job."));
  return cause && `Pod ${pod.metadata.name}: ${cause}`;
}

function troubleWith({ name, state: { waiting, terminated } = {} }: ContainerStatus): string | undefined {
  if (terminated?.exitCode) {
    return `${name} exited with status ${terminated.exitCode}. ${terminated.message ?? terminated.reason ?? ""}`.trim();
  }
  if (!waiting?.reason || ORDINARY_WAITS.includes(waiting.reason)) return undefined;
  return [waiting.reason, waiting.message].filter(Boolean).join(": ");
}
