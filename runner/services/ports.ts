// The ports of the machine's loopback, which the jobs of one runner share.
import type { Port } from "../containers/definition.ts";
import type { Job } from "../job/job.ts";
import type { StepLog } from "../job/step-log.ts";

const held = new Map<number, Promise<void>>();

/**
 * A matrix whose legs all say 5432:5432 takes turns. Ports are taken in order, so two jobs cannot wait for each other.
 */
export async function holdPorts(job: Job, ports: number[], log: StepLog): Promise<void> {
  for (const port of [...new Set(ports)].sort((a, b) => a - b)) {
    if (held.has(port)) log.write(`Waiting for another job on this runner to finish with port ${port}`);
    while (held.has(port)) {
      job.cancelled.throwIfAborted();
      await Promise.race([held.get(port), new Promise((stop) => job.cancelled.addEventListener("abort", stop))]);
    }
    const { promise, resolve } = Promise.withResolvers<void>();
    held.set(port, promise);
    job.whenIdle.defer(() => {
      held.delete(port);
      resolve();
    });
  }
}

/** Throws if the wanted one is taken. With none wanted, any will do. */
export function freePort(wanted = 0): number {
  try {
    const listener = Bun.listen({ hostname: "127.0.0.1", port: wanted, socket: { data() {} } });
    const { port } = listener;
    listener.stop(true);
    return port;
  } catch {
    throw new Error(
      `Port ${wanted} is in use on this machine. Leave out the part before the colon, to get a free one.`,
    );
  }
}

export function publishFlags(ports: Port[]): string[] {
  return ports.map(({ inner, outer = "", protocol }) => `--publish=127.0.0.1:${outer}:${inner}/${protocol}`);
}
