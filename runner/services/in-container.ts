import { HOUR, MINUTE, SECOND } from "../../src/common/time.ts";
import { quote } from "../../src/common/words.ts";
import { Container } from "../containers/container.ts";
import { type ContainerDefinition, optionValue, type Port } from "../containers/definition.ts";
import { type JobEngine, namesOf } from "../containers/job-engine.ts";
import { isGranted } from "../job/bare-job.ts";
import type { Job } from "../job/job.ts";
import type { StepLog } from "../job/step-log.ts";
import { runProgram } from "../machine/programs.ts";
import { accessOf, kindOf } from "./kinds.ts";
import { publishFlags } from "./ports.ts";
import { poll, type Service, type StartedService } from "./service.ts";

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR };
const NANOSECONDS = 1e6;

/** As in an image's settings. Times are in nanoseconds. */
type Healthcheck = { Test?: string[]; Interval?: number; Timeout?: number; StartPeriod?: number; Retries?: number };

/** `timeout` is for one try, and `limit` for all of them. */
type HealthProbe = { argv: string[]; timeout: number; limit: number };

/** `byName` is for a job with a `container`. The steps of any other look for their services on localhost. */
export async function startInContainer(
  job: Job,
  containers: JobEngine,
  { key, definition }: Service,
  { byName, log }: { byName: boolean; log: StepLog },
): Promise<StartedService> {
  const usual = kindOf(definition)?.port;
  const ports = definition.ports.length === 0 && usual ? [{ inner: usual, protocol: "tcp" }] : definition.ports;
  const stepsContainer = job.machine instanceof Container && !isGranted(job, "host-network") ? job.machine : undefined;
  const isPublished = !containers.fence && !stepsContainer;
  const flags = [
    ...(await containers.joinNetwork(namesOf(key, definition))),
    ...(isPublished ? publishFlags(ports) : []),
  ];
  const id = await containers.start(definition, flags, definition.command);
  const { NetworkSettings, State } = await containers.inspect(id);

  const isByName = byName && stepsContainer !== undefined;
  const reach = async ({ inner, outer = inner, protocol }: Port): Promise<number> => {
    if (isPublished) return Number(NetworkSettings.Ports?.[`${inner}/${protocol}`]?.[0]?.HostPort ?? outer);
    if (isByName || protocol !== "tcp") return inner;
    if (!containers.fence) {
      await stepsContainer?.relay().ask({ from: { host: "127.0.0.1", port: outer }, to: { host: key, port: inner } });
    } else if (outer !== inner) await containers.fence.addPort(outer, inner);
    return outer;
  };
  const reached = new Map<number, number>();
  for (const port of ports) reached.set(port.inner, await reach(port));

  const port = reached.get(usual ?? 0) ?? [...reached.values()][0];
  const context = Object.fromEntries([...reached].map(([inner, outer]) => [inner, String(outer)]));
  return {
    context: { id, network: containers.network ?? "", ports: context },
    address: port ? { host: isByName ? key : "127.0.0.1", port } : undefined,
    access: accessOf(definition),
    ready: () => awaitReady(job, containers, { key, definition }, { id, pid: State.Pid, ports }, log),
  };
}

async function awaitReady(
  job: Job,
  containers: JobEngine,
  { key, definition }: Service,
  { id, pid, ports }: { id: string; pid: number; ports: Port[] },
  log: StepLog,
): Promise<void> {
  const fail = async (what: string): Promise<never> => {
    log.group(`The end of the log of ${key}`, [await lastLines(containers, id)]);
    throw new Error(`The service ${quote(key)} ${what}.`);
  };
  const comesTrue = (limit: number, probe: () => Promise<boolean>): Promise<boolean> => {
    return poll(job, limit, async () => {
      if (await probe()) return true;
      const { State } = await containers.inspect(id);
      return State.Running ? false : fail("has exited");
    });
  };

  const health = await healthOf(containers, definition);
  if (health && !(await comesTrue(health.limit, () => isHealthy(containers, id, health)))) {
    await fail("never became healthy");
  }
  // PostgreSQL's image, for one, passes its health check during a set-up in which it has no port.
  const tcp = ports.filter(({ protocol }) => protocol === "tcp").map(({ inner }) => inner);
  if (tcp.length > 0 && !(await comesTrue(MINUTE, () => listensOn(pid, tcp)))) {
    log.write(`The service ${quote(key)} is still not listening on port ${tcp.join(" or ")}.`, "warning");
  }
}

async function isHealthy({ engine }: JobEngine, id: string, { argv, timeout }: HealthProbe): Promise<boolean> {
  try {
    await engine.call(["exec", id, ...argv], { signal: AbortSignal.timeout(timeout) });
    return true;
  } catch {
    return false;
  }
}

/** The check is run from here: podman without systemd never runs it, and docker would wait out a whole interval. */
async function healthOf({ engine }: JobEngine, definition: ContainerDefinition): Promise<HealthProbe | undefined> {
  if (definition.options.some(({ name }) => name === "--no-healthcheck")) return undefined;
  const [image] = JSON.parse(await engine.call(["image", "inspect", definition.image]));
  const own: Healthcheck = image.Config?.Healthcheck ?? image.Healthcheck ?? {};
  const written = (name: string): string | undefined => optionValue(definition, `--health-${name}`);
  const command = written("cmd");
  const [form, ...words] = command ? ["CMD-SHELL", command] : (own.Test ?? []);
  if (form !== "CMD" && form !== "CMD-SHELL") return undefined;

  const time = (name: string, fallback = 0): number => readDuration(written(name) ?? "") || fallback / NANOSECONDS;
  const timeout = time("timeout", own.Timeout) || 30 * SECOND;
  const interval = time("interval", own.Interval) || 30 * SECOND;
  const retries = Number(written("retries")) || own.Retries || 3;
  const limit = time("start-period", own.StartPeriod) + retries * interval;
  return { argv: form === "CMD" ? words : ["sh", "-c", words.join(" ")], timeout, limit };
}

function readDuration(text: string): number {
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/g)];
  return Math.ceil(parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNITS[unit] ?? 0), 0));
}

/** A published port accepts connections before the service does, so the kernel is asked instead. */
async function listensOn(pid: number, ports: number[]): Promise<boolean> {
  const tables = ["tcp", "tcp6"].map((name) =>
    Bun.file(`/proc/${pid}/net/${name}`)
      .text()
      .catch(() => ""),
  );
  const listening = (await Promise.all(tables)).join("").matchAll(/^ *\d+: \w+:(\w{4}) \S+ 0A /gm);
  return listening.some(([, port = ""]) => ports.includes(Number.parseInt(port, 16)));
}

function lastLines({ engine }: JobEngine, id: string): Promise<string> {
  const argv = ["sh", "-c", '"$0" logs --tail=50 "$1" 2>&1', engine.name, id];
  return runProgram(argv, { env: engine.environment() }).catch(() => "");
}
