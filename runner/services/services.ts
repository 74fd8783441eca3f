// `services`: in containers where the runner has an engine, and otherwise from what the machine has installed.
import { messageOf } from "../../src/common/refusal.ts";
import { allOf, quote } from "../../src/common/words.ts";
import { serviceOf } from "../../src/workflow/images.ts";
import type { Job } from "../job/job.ts";
import type { StepLog } from "../job/step-log.ts";
import type { Variables } from "../machine/machine.ts";
import type { Frame } from "../steps/running-step.ts";
import { startInContainer } from "./in-container.ts";
import { installedServices, startInstalled } from "./installed.ts";
import { kindOf } from "./kinds.ts";
import type { Service, StartedService } from "./service.ts";

/** Returns when all are ready. `byName` is for a job with a `container`. */
export async function startServices(frame: Frame, services: Service[], byName: boolean, log: StepLog): Promise<void> {
  const { job, state } = frame;
  if (services.length === 0) return;
  const installed = job.machine.kind === "container" ? [] : installedServices(job.equipment);
  const isInstalled = ({ definition }: Service): boolean => installed.includes(serviceOf(definition.image));
  const unknown = services.find((service) => !job.containers && !isInstalled(service));
  if (unknown) {
    const known = installed.length > 0 ? `it can start only ${allOf(installed)}` : "none that it knows is installed";
    const wanted = `The service ${quote(unknown.key)} needs the image ${unknown.definition.image}.`;
    throw new Error(`${wanted} This runner has no podman or docker for the job, and ${known}.`);
  }

  const started = new Map<Service, StartedService>();
  for (const service of services) {
    const isContained = job.containers && (await hasImage(job, service, isInstalled(service), log));
    const starting =
      job.containers && isContained
        ? startInContainer(job, job.containers, service, { byName, log })
        : startInstalled(job, service, log);
    started.set(service, await starting);
  }
  for (const [service, running] of started) {
    await running.ready();
    log.write(`The service ${service.key} is ready`);
    state.context.services[service.key] = running.context;
    for (const [name, value] of Object.entries(variablesOf(service, running))) state.env[name] ??= value;
  }
}

/** A machine with an engine and no route to a registry still has what is installed on it. */
async function hasImage(job: Job, { definition }: Service, isInstalled: boolean, log: StepLog): Promise<boolean> {
  try {
    await job.containers?.pull(definition, log);
    return true;
  } catch (error) {
    if (!isInstalled || job.cancelled.aborted) throw error;
    log.write(`${messageOf(error)}\nThe machine's own ${serviceOf(definition.image)} is used instead.`, "warning");
    return false;
  }
}

function variablesOf({ key, definition }: Service, { address, access = {} }: StartedService): Variables {
  if (!address) return {};
  const { user, password, database } = access;
  const signIn = [user, password].flatMap((part) => (part ? [encodeURIComponent(part)] : [])).join(":");
  const place = `${address.host}:${address.port}${database ? `/${encodeURIComponent(database)}` : ""}`;
  const prefix = key.toUpperCase().replace(/\W/g, "_");
  return {
    [`${prefix}_HOST`]: address.host,
    [`${prefix}_PORT`]: String(address.port),
    [`${prefix}_URL`]: `${kindOf(definition)?.scheme ?? "tcp"}://${signIn && `${signIn}@`}${place}`,
  };
}
