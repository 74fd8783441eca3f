import { pause } from "../../src/common/time.ts";
import type { ContainerDefinition } from "../containers/definition.ts";
import type { Job } from "../job/job.ts";

export type Service = { key: string; definition: ContainerDefinition };

export type StartedService = {
  /** Its entry in `job.services`. `ports` is keyed by the service's own port. */
  context: { id: string; network: string; ports: Record<string, string> };
  /** Where the job's steps find it, if they can. */
  address?: { host: string; port: number };
  /** The user, password and database, where they are known. */
  access?: { user?: string; password?: string; database?: string };
  /** Resolves when it accepts connections. */
  ready: () => Promise<void>;
};

/** Returns whether the probe came true in time. */
export async function poll({ cancelled }: Job, limit: number, probe: () => Promise<boolean>): Promise<boolean> {
  const giveUpAt = performance.now() + limit;
  for (let delay = 25; !(await probe()); delay = Math.min(delay * 1.5, 1000)) {
    cancelled.throwIfAborted();
    if (performance.now() >= giveUpAt) return false;
    await pause(delay, cancelled);
  }
  return true;
}
