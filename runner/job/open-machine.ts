// Gives a job the place that it runs in: the host, a sandbox or a container.
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { isObject } from "../../src/common/json.ts";
import { ABILITIES } from "../../src/protocol/abilities.ts";
import type { Scope } from "../../src/workflow/expressions/evaluate.ts";
import { resolve } from "../../src/workflow/expressions/template.ts";
import { flattenSteps } from "../../src/workflow/schema/steps.ts";
import { toolkitFor } from "../actions/toolkit.ts";
import { Container } from "../containers/container.ts";
import { type ContainerDefinition, readDefinition } from "../containers/definition.ts";
import { JobEngine } from "../containers/job-engine.ts";
import { Host } from "../machine/host.ts";
import type { Machine, Mount } from "../machine/machine.ts";
import { type Firewall, missingForInternet, raiseFence } from "../network/firewall.ts";
import { socketTo } from "../network/relay.ts";
import { JOB_USER, ownersId } from "../sandbox/ids.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import { SavedTools } from "../sandbox/saved-tools.ts";
import { clearInstalled } from "../services/installed.ts";
import { holdPorts } from "../services/ports.ts";
import type { Service } from "../services/service.ts";
import { isGranted } from "./bare-job.ts";
import type { Job } from "./job.ts";
import type { StepLog } from "./step-log.ts";

/** A job's `container` and `services`, with their expressions filled in. */
export type WantedContainers = { container?: ContainerDefinition; services: Service[] };

/** Returns the job with its machine. */
export async function openMachine(claimed: Job, wanted: WantedContainers, log: StepLog): Promise<Job> {
  const { assignment, settings, equipment, cleanUp } = claimed;
  const standIn = equipment.isolation === "container" && !wanted.container ? standInFor(claimed) : undefined;
  const container = wanted.container ?? standIn;

  // Each of these is undone after the ones below it.
  if (assignment.trusted) await holdPorts(claimed, wantedPorts(wanted.container, standIn ? [] : wanted.services), log);
  cleanUp.defer(() => clearInstalled(claimed));
  const fence = assignment.trusted ? undefined : await raiseFence(claimed);
  const engine = !fence || equipment.abilities.includes(ABILITIES.untrustedContainers) ? equipment.engine : undefined;
  const containers = engine && cleanUp.adopt(new JobEngine(claimed, engine, fence), (opened) => opened.close());
  const machine = await chooseMachine({ ...claimed, containers }, container, fence, log);
  cleanUp.defer(() => machine.close());

  log.write(`Runner ${settings.name}, on ${process.platform} ${process.arch}, ${describe(machine, container)}`);
  if (fence) {
    const reach = missingForInternet().length > 0 ? "only the server" : "only the server and the public internet";
    log.write(`The job is untrusted, so it reaches ${reach}`);
  }
  return { ...claimed, machine, containers };
}

/**
 * The ports of the machine's loopback that are asked for by number. A job's `container` reaches its services by name.
 */
function wantedPorts(container: ContainerDefinition | undefined, services: Service[]): number[] {
  const published = container ? [container] : services.map(({ definition }) => definition);
  return published.flatMap(({ ports }) => ports.flatMap(({ outer }) => outer ?? []));
}

export function readContainers(job: Job, scope: Scope): WantedContainers {
  const { job: written, trusted } = job.assignment;
  const extraOptions = trusted ? job.settings.container_options : [];
  const all = resolve(written.services, scope);
  const services = Object.entries(isObject(all) ? all : {}).flatMap(([key, each]) => {
    const definition = readDefinition(each, extraOptions);
    return definition ? [{ key, definition }] : [];
  });
  return { container: readDefinition(resolve(written.container, scope), extraOptions), services };
}

/** The image of the first of the job's labels that has one, or else the runner's first. */
function standInFor({ settings: { images }, assignment }: Job): ContainerDefinition | undefined {
  const pairs = Object.entries(images);
  const named = assignment.labels.flatMap((wanted) => pairs.filter(([label]) => label.toLowerCase() === wanted));
  return readDefinition([...named, ...pairs][0]?.[1] ?? "", []);
}

async function chooseMachine(
  job: Job,
  definition: ContainerDefinition | undefined,
  fence: Firewall | undefined,
  log: StepLog,
): Promise<Machine> {
  const { settings, folders, equipment, containers, assignment, cleanUp } = job;
  if (!definition && equipment.isolation === "host") return new Host(folders, settings);

  // The instance's tools have to be in the shared cache before the job's own is made from it.
  if (flattenSteps(assignment.job.steps).some((step) => "uses" in step)) await toolkitFor(job, log);
  const granted = await grantedMounts(job, definition !== undefined);
  if (!definition && equipment.sandbox) {
    const support = equipment.sandbox;
    const savedTools = new SavedTools(job, ownersId(support.ids, JOB_USER.id));
    const isTrusted = assignment.trusted;
    return Sandbox.open({ settings, folders, support, cleanUp, isTrusted, fence, granted, savedTools });
  }
  if (!definition || !containers) {
    throw new Error("The job needs a container, and this runner has no podman or docker for it.");
  }
  // The checkout's owner may have another number in a container.
  appendFileSync(join(folders.homeOnDisk, ".gitconfig"), "\n[safe]\n\tdirectory = *\n");
  const passEnv = assignment.trusted ? settings.pass_env : [];
  return Container.open(job, containers, { definition, passEnv, granted }, log);
}

async function grantedMounts(job: Job, isInContainer: boolean): Promise<Mount[]> {
  if (!isGranted(job, "docker-socket")) return [];
  const source = job.equipment.engine?.socket;
  if (!source || !existsSync(source)) throw new Error("A plugin needs the engine's socket, and this runner has none.");
  if (isInContainer) return [{ source, target: "/var/run/docker.sock", isWritable: true }];
  // No user of a sandbox is in the group that the engine's socket is open to.
  return [{ source: (await socketTo(job, { path: source })).path, target: "/run/docker.sock", isWritable: true }];
}

function describe(machine: Machine, definition: ContainerDefinition | undefined): string {
  if (definition) return `in a container of ${definition.image}`;
  return machine.kind === "sandbox" ? "in a sandbox" : "with no isolation";
}
