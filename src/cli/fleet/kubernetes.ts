import { readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import { Client, ServerRefusal } from "../../../runner/client.ts";
import { occasionally } from "../../../runner/runner.ts";
import { RunnerSettings } from "../../../runner/settings.ts";
import { messageOf, refuse } from "../../common/refusal.ts";
import { MINUTE, pause } from "../../common/time.ts";
import { validate } from "../../common/validate.ts";
import { MOST_JOBS_PER_POLL, type ScalerPoll, type ScalerReply } from "../../protocol/messages.ts";
import { onStopSignal } from "../process.ts";
import { Cluster } from "./cluster.ts";
import { type Problems, reconcile, type Surroundings } from "./controller.ts";
import { PodTemplate } from "./manifests.ts";
import { readYamlFile } from "./yaml-file.ts";

type Options = {
  url: string;
  token: string;
  template: string;
  queue?: string;
  max: number;
  labels?: string;
  tags?: string[];
  isolation: string;
  runnerUrl?: string;
  namespace?: string;
  kubeUrl?: string;
  kubeCredentials: string;
};

// The server answers at once when a job is queued. Pods are looked at this often, and only while there are any.
const SECONDS_WHILE_BUSY = 1;
const SECONDS_AFTER_FAILURE = 10;
const SECONDS_WHILE_IDLE = 25;
const SHORTEST_PASS = 200;
const LONGEST_PROBLEM = 1000;

export async function runController(options: Options): Promise<void> {
  const url = options.runnerUrl ?? options.url;
  const described = { url, labels: options.labels, tags: options.tags?.join(), isolation: options.isolation };
  const { labels, tags, capacity, isolation: chosen } = validate(RunnerSettings, described);
  // Jobs are routed before a pod exists to find out what it can do, and a pod is a clean machine already.
  const isolation = chosen === "auto" ? "host" : chosen;
  const template = await readYamlFile(options.template, PodTemplate);
  const stop = new AbortController();
  onStopSignal(() => stop.abort());
  const onRetry = occasionally((reason) => console.log(`Cannot reach ${options.url}, and will keep trying: ${reason}`));

  const around: Surroundings = {
    server: new Client(options.url, options.token.trim()),
    retries: { signal: stop.signal, timeout: MINUTE, onRetry },
    cluster: connect(options),
    blueprint: { template, url, profile: { labels, tags, capacity, isolation } },
    most: options.max,
    say: console.log,
  };
  await watch(around, options.queue).catch((error) => {
    if (error instanceof ServerRefusal) refuse("forbidden", error.message);
    if (!stop.signal.aborted) throw error;
  });
}

function connect({ kubeUrl, kubeCredentials, namespace }: Options): Cluster {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  const url = kubeUrl ?? (host && `https://${isIPv6(host) ? `[${host}]` : host}:${port}`);
  if (!url) refuse("invalid", "This is not a pod, so give --kube-url, --kube-credentials and --namespace.");
  return new Cluster(
    url,
    kubeCredentials,
    namespace ?? readFileSync(join(kubeCredentials, "namespace"), "utf8").trim(),
  );
}

/** Only a fresh answer from the server is acted on, so no pod is removed while it cannot be reached. */
async function watch(around: Surroundings, queue: string | undefined): Promise<void> {
  const { server, retries, cluster, blueprint, say } = around;
  const complain = occasionally(say);
  let problems: Problems = [];
  let seconds = 0;
  let work: ScalerReply | undefined;

  while (!retries.signal.aborted) {
    const poll: ScalerPoll = {
      queue,
      profile: blueprint.profile,
      problems: problems
        .slice(0, MOST_JOBS_PER_POLL)
        .map(({ job, message }) => ({ job, message: message.slice(0, LONGEST_PROBLEM) })),
      version: work?.version,
      wait_seconds: seconds,
    };
    const fresh = await server.call<ScalerReply>("waiting", poll, retries);
    if (!work) say(`Watching the queue ${fresh.pool}/${fresh.queue}, for the namespace ${cluster.namespace}.`);
    work = fresh;
    seconds = fresh.waiting.length + fresh.running.length > 0 ? SECONDS_WHILE_BUSY : SECONDS_WHILE_IDLE;

    const rest = pause(SHORTEST_PASS, retries.signal);
    problems = await reconcile(around, fresh).catch((error) => {
      if (error instanceof ServerRefusal || retries.signal.aborted) throw error;
      const message = `The controller cannot use Kubernetes: ${messageOf(error)}`;
      complain(message);
      seconds = SECONDS_AFTER_FAILURE;
      return fresh.waiting.map((job) => ({ job, message }));
    });
    await rest;
  }
}
