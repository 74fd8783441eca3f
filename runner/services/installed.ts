// Services without an engine. They run where the job's steps do, so a sandbox holds them too.
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../src/common/refusal.ts";
import { MINUTE } from "../../src/common/time.ts";
import { quote } from "../../src/common/words.ts";
import { serviceOf } from "../../src/workflow/images.ts";
import type { Equipment } from "../equipment.ts";
import { isIsolated } from "../job/bare-job.ts";
import { type Folders, removeFolder } from "../job/folders.ts";
import type { Job } from "../job/job.ts";
import type { StepLog } from "../job/step-log.ts";
import { capture, perform } from "../machine/machine.ts";
import { findProgram, IS_ROOT } from "../machine/programs.ts";
import { accessOf, KINDS, kindOf } from "./kinds.ts";
import { freePort } from "./ports.ts";
import { findInstalled, type Installed } from "./recipes.ts";
import { poll, type Service, type StartedService } from "./service.ts";
import { asUnprivilegedUser } from "./user.ts";

const LONGEST_START = 2 * MINUTE;

const servers = new WeakMap<Folders, Promise<void>[]>();

/** pantry's services belong to the machine, so an isolated job does not get them. */
function mayUsePantry({ isolation }: Pick<Equipment, "isolation">): boolean {
  return isolation === "host" && findProgram("pantry") !== undefined;
}

export function installedServices(equipment: Pick<Equipment, "isolation">): string[] {
  const hasPantry = mayUsePantry(equipment);
  return Object.keys(KINDS).filter((name) => hasPantry || findInstalled(name));
}

/** Outside the job's own folder, which the user that a root runner starts servers as cannot enter. */
export function servicesFolder(name: string, temporary: string = tmpdir()): string {
  return join(temporary, `reviewos-services-${name}`);
}

/** For after the job's machine has closed, which is what ends them. Until they have gone, their ports are not free. */
export async function clearInstalled(job: Job): Promise<void> {
  const ending = servers.get(job.folders);
  if (!ending) return;
  await Promise.all(ending);
  await removeFolder(servicesFolder(job.folders.name));
}

export async function startInstalled(job: Job, service: Service, log: StepLog): Promise<StartedService> {
  const { image, ports } = service.definition;
  const usual = kindOf(service.definition)?.port ?? 0;
  const { inner = usual, outer } = ports.find((port) => port.inner === usual) ?? ports[0] ?? {};
  const installed = findInstalled(serviceOf(image), /:(\d+)[^/]*$/.exec(image)?.[1]);
  const port = installed ? privatePort(job, outer) : (outer ?? usual);
  const ready = await (installed
    ? startPrivate(job, service, installed, port, log)
    : askPantry(job, service, port, log));
  return {
    context: { id: "", network: "", ports: { [inner]: String(port) } },
    address: { host: "127.0.0.1", port },
    access: installed && accessOf(service.definition),
    ready,
  };
}

/** An untrusted job has a loopback of its own, on which nothing is taken. */
function privatePort({ assignment }: Job, wanted: number | undefined): number {
  return wanted && !assignment.trusted ? wanted : freePort(wanted);
}

async function startPrivate(
  job: Job,
  { key, definition }: Service,
  { recipe, server }: Installed,
  port: number,
  log: StepLog,
): Promise<() => Promise<void>> {
  const { machine, settings } = job;
  const version = await perform(machine, [server, "--version"]);
  log.write(`${key}: ${definition.image} is served by ${version}, on port ${port}`);

  const asUser = IS_ROOT && !isIsolated(job) ? await asUnprivilegedUser(settings.sandbox_user) : [];
  const folder = servicesFolder(job.folders.name, isIsolated(job) ? "/tmp" : undefined);
  const env = { ...recipe.variables(definition), SERVER: server, PORT: String(port), LC_ALL: "C" };
  const enter = 'umask 077; mkdir -p "$0"; [ -O "$0" ]; cd "$(mktemp -d "$0/XXXXXX")"';
  // A server overwrites its environment with its title, so the shell stays to carry the job's mark.
  const script = `${enter}\n(${recipe.script}\n)\nexit`;
  let lastWords: string | undefined;
  const ended = capture(machine, [...asUser, "bash", "-ec", script, folder], { env })
    .then(({ output }) => output, messageOf)
    .then((words) => {
      lastWords = words;
    });
  servers.getOrInsert(job.folders, []).push(ended);

  const isReady = async (): Promise<boolean> => {
    if (lastWords !== undefined) throw new Error(`The service ${quote(key)} has exited. ${lastWords}`);
    return (await capture(machine, ["bash", "-c", recipe.probe], { env })).status === 0;
  };
  return () => requireReady(job, key, isReady);
}

async function askPantry(
  job: Job,
  { key, definition }: Service,
  port: number,
  log: StepLog,
): Promise<() => Promise<void>> {
  const name = serviceOf(definition.image);
  const probe = ["bash", "-c", `exec 3<> /dev/tcp/127.0.0.1/${port}`];
  const isOpen = async (): Promise<boolean> => (await capture(job.machine, probe)).status === 0;
  log.write(
    `${key}: ${definition.image} is served by pantry's ${name} on port ${port}, which jobs share. Its env is not used.`,
  );
  // Without the job's mark, so that it is not ended under another job.
  const options = { env: { RUNNER_TRACKING_ID: "" }, interrupt: job.cancelled };
  if (!(await isOpen())) await perform(job.machine, ["pantry", "start", name, "--port", String(port)], options);
  return () => requireReady(job, key, isOpen);
}

async function requireReady(job: Job, key: string, probe: () => Promise<boolean>): Promise<void> {
  if (await poll(job, LONGEST_START, probe)) return;
  throw new Error(`The service ${quote(key)} did not accept connections within two minutes.`);
}
