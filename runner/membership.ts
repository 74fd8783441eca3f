// Joining a server's fleet, and leaving it.

import { accessSync, constants } from "node:fs";
import { SECOND } from "../src/common/time.ts";
import type { Enrolment, Leave, Registration } from "../src/protocol/messages.ts";
import { Client, type RetryOptions } from "./client.ts";
import type { Equipment } from "./equipment.ts";
import type { RunnerSettings } from "./settings.ts";

const LONGEST_FAREWELL = 5 * SECOND;

export type Membership = {
  /** Holds the runner's own credential. */
  client: Client;
  name: string;
  /** A job with no isolation could read the server's data. */
  seesServersData: boolean;
  takeOnlyAdministratorsRuns(): Promise<unknown>;
};

/** A registration token is used for this one message. */
export async function join(
  { url, name, queue, labels, tags, capacity }: RunnerSettings,
  { abilities, isolation, programs }: Equipment,
  token: string,
  retries: RetryOptions,
): Promise<Membership> {
  const enrolment: Enrolment = {
    labels,
    tags,
    capacity,
    isolation,
    abilities,
    programs,
    name,
    queue,
    nonce: crypto.randomUUID(),
  };
  const registration = await new Client(url, token).call<Registration>("register", enrolment, retries);
  const client = new Client(url, registration.token ?? token);
  return {
    client,
    name: registration.name,
    seesServersData: canRead(registration.private_file),
    takeOnlyAdministratorsRuns: () => client.call("register", { ...enrolment, administrators_only: true }, retries),
  };
}

function canRead(file = ""): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** Tried once. A server that does not hear it works the same out from the silence. */
export async function leave(client: Client, message: Leave): Promise<void> {
  const failed = new AbortController();
  const retries = { signal: failed.signal, timeout: LONGEST_FAREWELL, onRetry: () => failed.abort() };
  await client.call("leave", message, retries).catch(() => {});
}
