// One pass compares the queue's jobs with the namespace's Jobs. Nothing is remembered, so a restart changes nothing.
import { type Client, type RetryOptions, ServerRefusal } from "../../../runner/client.ts";
import { SECOND } from "../../common/time.ts";
import type { Registration, ScalerPoll, ScalerReply } from "../../protocol/messages.ts";
import { type Cluster, type KubeJob, KubernetesRefusal } from "./cluster.ts";
import { diagnose, endingOf } from "./diagnosis.ts";
import { type Blueprint, CONTROLLER_LABEL, describeJob, describeSecret, JOB_LABEL } from "./manifests.ts";

export type Problems = ScalerPoll["problems"];

export type Surroundings = {
  server: Client;
  retries: RetryOptions;
  cluster: Cluster;
  blueprint: Blueprint;
  most: number;
  say: (line: string) => void;
};

// A pod that fails at once would otherwise be started again as fast as the cluster allows.
const WAIT_BEFORE_RETRY = 30 * SECOND;

function jobIdOf({ metadata }: KubeJob): number {
  return Number(metadata.labels?.[JOB_LABEL]);
}

/** Returns why each job that cannot get its runner cannot. */
export async function reconcile(around: Surroundings, work: ScalerReply): Promise<Problems> {
  const { server, cluster, most, say } = around;
  const controller = Bun.SHA256.hash(`${server.url} ${work.pool}/${work.queue}`, "hex").slice(0, 10);
  const ours = { labelSelector: `${CONTROLLER_LABEL}=${controller}` };

  const kept: KubeJob[] = [];
  for (const job of await cluster.list("jobs", ours)) {
    if (isNeeded(job, work)) kept.push(job);
    else await cluster.remove(job).then(() => say(`Removed ${job.metadata.name}.`));
  }

  const starting = kept.filter((job) => work.waiting.includes(jobIdOf(job)));
  const problems = starting.length > 0 ? await findProblems(cluster, ours, starting) : [];
  const unserved = work.waiting.filter((id) => !kept.some((job) => jobIdOf(job) === id));
  for (const jobId of unserved.slice(0, Math.max(most - kept.length, 0))) {
    await launch(around, controller, work.queue, jobId).catch((error) => {
      // The Job that had this name is still being removed.
      if (!(error instanceof KubernetesRefusal && error.status === 409)) throw error;
    });
  }
  return problems;
}

function isNeeded(job: KubeJob, { waiting, running }: ScalerReply): boolean {
  const ending = endingOf(job);
  // Only a launch that was cut short is still suspended.
  if (job.spec.suspend) return false;
  if (running.includes(jobIdOf(job))) return true;
  if (!waiting.includes(jobIdOf(job))) return false;
  return !ending || Date.now() - Date.parse(ending.lastTransitionTime) < WAIT_BEFORE_RETRY;
}

async function findProblems(cluster: Cluster, ours: Record<string, string>, starting: KubeJob[]): Promise<Problems> {
  const [pods, warnings] = await Promise.all([
    cluster.list("pods", ours),
    cluster.list("events", { fieldSelector: "type=Warning" }),
  ]);
  return starting.flatMap((job) => {
    const pod = pods.find(
      ({ metadata }) => metadata.labels?.["batch.kubernetes.io/controller-uid"] === job.metadata.uid,
    );
    const message = diagnose(job, pod, warnings);
    return message ? [{ job: jobIdOf(job), message }] : [];
  });
}

/** The Job comes first, so that the Secret has an owner from the moment that it exists. */
async function launch(around: Surroundings, controller: string, queue: string, jobId: number): Promise<void> {
  const { server, retries, cluster, blueprint, say } = around;
  const { job: manifest, secretName } = describeJob(blueprint, controller, jobId);
  const job = await cluster.create("jobs", manifest);
  const { name } = job.metadata;
  const runner = await server.call<Registration>("reserve", { queue, job: jobId, name }, retries).catch((error) => {
    // Another runner has taken the job meanwhile.
    if (!(error instanceof ServerRefusal && error.status === 404)) throw error;
  });
  if (!runner?.token) return cluster.remove(job);
  await cluster.create("secrets", describeSecret(job, secretName, runner.token));
  await cluster.resume(job);
  say(`Started ${name}.`);
}
