// Joining a server's fleet, and leaving it.

import { SECOND } from "../src/common/time.ts";
import type { Enrolment, Leave, Registration } from "../src/protocol/messages.ts";
import { Client, type Patience } from "./client.ts";
import type { Equipment } from "./equipment.ts";
import type { RunnerSettings } from "./settings.ts";

const LONGEST_FAREWELL = 5 * SECOND;

/** A registration token is used for this one message. The client that is returned holds the runner's own credential. */
export async function join(
  { url, name, queue, labels, tags, capacity, isolation }: RunnerSettings,
  { abilities }: Equipment,
  token: string,
  patience: Patience,
): Promise<{ client: Client; name: string }> {
  const enrolment: Enrolment = {
    labels,
    tags,
    capacity,
    isolation,
    abilities,
    name,
    queue,
    nonce: crypto.randomUUID(),
  };
  const registration = await new Client(url, token).call<Registration>("register", enrolment, patience);
  return { client: new Client(url, registration.token ?? token), name: registration.name };
}

/** Tried once. A server that does not hear it works the same out from the silence. */
export async function leave(client: Client, message: Leave): Promise<void> {
  const failed = new AbortController();
  const patience = { signal: failed.signal, timeout: LONGEST_FAREWELL, onRetry: () => failed.abort() };
  await client.call("leave", message, patience).catch(() => {});
}
