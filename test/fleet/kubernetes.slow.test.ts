// The controller, under the shipped RBAC, against a real API server. Where a kubelet would act, the test does.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { job, script, sharedInstance, workflow } from "../support/scene.ts";
import { Running, reviewos } from "../support/served.ts";
import { lacks, until } from "../support/shell.ts";
import { StubRunner } from "../support/stub-runner.ts";
import { MANIFESTS, startControlPlane } from "./control-plane.ts";
import { poolScene } from "./support.ts";

const CORE = "/api/v1/namespaces/reviewos-runners";
const JOBS = "/apis/batch/v1/namespaces/reviewos-runners/jobs";
const TEMPLATE = MANIFESTS.find(({ kind }) => kind === "ConfigMap").data["pod.yaml"];

describe.skipIf(lacks("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"))("the controller", () => {
  const shared = sharedInstance();
  let cluster;
  beforeAll(async () => {
    cluster = await startControlPlane();
  });
  afterAll(() => cluster?.stop());

  async function startController({ instance, token }, template = TEMPLATE) {
    const file = join(instance.root, instance.uniqueName("pod"));
    await Bun.write(file, template);
    const place = [
      "--kube-url",
      cluster.url,
      "--kube-credentials",
      cluster.credentials,
      "--namespace=reviewos-runners",
    ];
    const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: token };
    const controller = new Running(["fleet", "kubernetes", "--template", file, "--max", "2", ...place], { env });
    await controller.prints(/Watching the queue/);
    return controller;
  }

  /** What the cluster holds for these jobs. */
  async function list(path, jobs) {
    const labelSelector = `reviewos/job in (${jobs.map(({ id }) => id)})`;
    return (await cluster.send("GET", `${path}?${new URLSearchParams({ labelSelector })}`)).items;
  }

  const podOf = (one) => until(`the pod of ${one.name}`, async () => (await list(`${CORE}/pods`, [one]))[0]);

  async function environmentOf(pod) {
    const variables = pod.spec.containers[0].env.map(async ({ name, value = "", valueFrom }) => {
      const secret = valueFrom && (await cluster.send("GET", `${CORE}/secrets/${valueFrom.secretKeyRef.name}`));
      return [name, secret ? atob(secret.data.token) : value];
    });
    return Object.fromEntries(await Promise.all(variables));
  }

  async function runPod(pod) {
    const env = { ...(await environmentOf(pod)), XDG_CACHE_HOME: join(shared.instance.root, "cache") };
    return reviewos(pod.spec.containers[0].command.slice(1), { cwd: shared.instance.root, env });
  }

  function nothingIsLeft(jobs) {
    return until("the cluster to be empty", async () => {
      const left = await Promise.all([JOBS, `${CORE}/pods`, `${CORE}/secrets`].map((path) => list(path, jobs)));
      return left.flat().length === 0;
    });
  }

  function reasonBecomes(repository, text) {
    let reason;
    return until(
      () => `"${text}" in: ${reason}`,
      async () => {
        reason = (await repository.run(1)).jobs[0].reason;
        return reason.includes(text);
      },
    );
  }

  test("starts a pod for each job up to its maximum, across its own death, and leaves nothing behind", async () => {
    const scene = await poolScene(shared.instance);
    await using first = await startController(scene);
    const { jobs } = await scene.repository.start(
      workflow({ a: script("true"), b: script("true"), c: script("true") }),
    );
    const pods = [await podOf(jobs[0]), await podOf(jobs[1])];
    expect(JSON.stringify(pods)).not.toMatch(/rv[gr]_|serviceaccount\/token|kube-api-access/);
    const spent = await environmentOf(pods[0]);
    expect(await list(JOBS, jobs)).toHaveLength(2);
    expect((await scene.repository.run(1)).job("c").reason).toBe("Every matching runner is busy.");

    await first.stop("SIGKILL");
    expect((await runPod(pods[0])).stdout).toContain("a succeeded");
    await expect(StubRunner.register(shared.instance.url, spent.REVIEWOS_TOKEN)).rejects.toThrow("401");
    await using second = await startController(scene);
    const last = await podOf(jobs[2]);
    expect((await list(`${CORE}/pods`, [jobs[1]])).map(({ metadata }) => metadata.uid)).toEqual([pods[1].metadata.uid]);
    await Promise.all([pods[1], last].map(runPod));
    expect((await scene.repository.run(1)).state).toBe("succeeded");
    await nothingIsLeft(jobs);
    expect([second.output.match(/Started/g).length, await scene.runners()]).toEqual([1, []]);
  });

  test("starts afresh a launch that was cut short", async () => {
    const scene = await poolScene(shared.instance);
    const { jobs } = await scene.repository.start(workflow({ a: job() }));
    await using first = await startController(scene);
    await podOf(jobs[0]);
    await first.stop("SIGKILL");
    const [{ metadata }] = await list(JOBS, jobs);
    await cluster.send("PATCH", `${JOBS}/${metadata.name}`, { spec: { suspend: true } });

    await using second = await startController(scene);
    await second.prints(/Started/);
    expect((await list(JOBS, jobs))[0].metadata.uid).not.toBe(metadata.uid);
    await until("one Secret", async () => (await list(`${CORE}/secrets`, jobs)).length === 1);
    expect(await scene.runners()).toHaveLength(1);
  });

  test("makes a pod that cannot start the job's reason, and removes it when the job is cancelled", async () => {
    const scene = await poolScene(shared.instance);
    await using _controller = await startController(scene);
    const { jobs } = await scene.repository.start(workflow({ a: job() }));
    await reasonBecomes(scene.repository, "Unschedulable: no nodes available");

    const state = { waiting: { reason: "ImagePullBackOff", message: "No such image" } };
    const status = { containerStatuses: [{ name: "runner", state, image: "x", imageID: "", ready: false }] };
    await cluster.send("PATCH", `${CORE}/pods/${(await podOf(jobs[0])).metadata.name}/status`, { status });
    await reasonBecomes(scene.repository, "ImagePullBackOff: No such image");
    await scene.repository.post("/api/repos/workflow-runs/cancel", { number: 1 });
    await nothingIsLeft(jobs);
  });

  test.each([
    ["the namespace's policy forbids", `${TEMPLATE}  hostNetwork: true\n`, "violates PodSecurity"],
    ["is misspelt", TEMPLATE.replace("resources:", "resorces:"), "resorces"],
  ])("says so when the template is one that %s", async (_name, template, reason) => {
    const scene = await poolScene(shared.instance);
    await using _controller = await startController(scene, template);
    await scene.repository.start(workflow({ a: job() }));
    await reasonBecomes(scene.repository, reason);
  });

  test.each([`${CORE}/secrets`, "/api/v1/namespaces/reviewos/pods", "/api/v1/nodes"])(
    "may not read %s",
    async (path) => {
      await expect(cluster.send("GET", path, undefined, cluster.controllerToken)).rejects.toThrow("403");
    },
  );
});
