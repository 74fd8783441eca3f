// Carries connections between a job's own network and the runner's, by way of a Unix socket that both can see.
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { connect, createServer, isIP, type Server } from "node:net";
import { join } from "node:path";
import type { BareJob } from "../job/bare-job.ts";
import { answerRequests } from "../machine/answer-requests.ts";
import type { Peer } from "../machine/peer.ts";

const MOST_CONNECTIONS = 256;

export type Address = { host: string; port: number };
export type Route = { from: Address | { path: string }; to: Address | { path: string } };

async function forward({ from, to }: Route): Promise<Server> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (incoming) => {
    const outgoing = connect({ ...to, allowHalfOpen: true, noDelay: true });
    incoming.on("error", () => outgoing.destroy());
    outgoing.on("error", () => incoming.destroy());
    incoming.pipe(outgoing).pipe(incoming);
  });
  server.maxConnections = MOST_CONNECTIONS;
  await once(server.listen(from), "listening");
  return server;
}

/** The end that runs in the job's network. */
export function serveAsRelay(): Promise<never> {
  return answerRequests<Route>((route) => forward(route).then(() => 0));
}

/** The server as the runner knows it, and as the job's variables name it. */
export function serverAddresses({ settings, assignment }: BareJob): Address[] {
  const origins = new Set(
    [settings.url, String(assignment.contexts.github.server_url)].map((url) => new URL(url).origin),
  );
  return [...origins].map((origin) => {
    const { hostname, port, protocol } = new URL(origin);
    return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || (protocol === "https:" ? 443 : 80)) };
  });
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}

/** Makes `outside` answer at `inside`, in the network where the relay runs, until the job ends. */
export async function relayIn(job: BareJob, relay: Peer<Route>, outside: Address, inside: string): Promise<void> {
  const socket = await socketTo(job, outside);
  await relay.ask({ from: { host: inside === "localhost" ? "127.0.0.1" : inside, port: outside.port }, to: socket });
}

/** A Unix socket that the job may use, whichever user it is, and that leads where the runner may go. */
export async function socketTo({ folders, cleanUp }: BareJob, to: Route["to"]): Promise<{ path: string }> {
  const socket = { path: join(folders.scratch, `${crypto.randomUUID().slice(0, 6)}.sock`) };
  const server = await forward({ from: socket, to });
  cleanUp.defer(() => void server.close());
  chmodSync(socket.path, 0o666);
  return socket;
}
