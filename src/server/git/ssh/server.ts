// Git over SSH. The key says who is asking, whatever the user name.

import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import ssh2, { type AuthContext, type Connection, type ServerChannel, type Session } from "ssh2";
import { fingerprintOf } from "../../../accounts/ssh-keys.ts";
import { messageOf, refuse } from "../../../common/refusal.ts";
import { MINUTE } from "../../../common/time.ts";
import type { App } from "../../../store/app.ts";
import type { Stop } from "../../background/background-work.ts";
import { drain, splitAddress } from "../../listening.ts";
import { findKey, type KeyId, keyActor, noteKeyUsed } from "../key-holders.ts";
import { type SshRequest, serveChannel } from "./channel.ts";
import { hostKeyOf } from "./host-key.ts";

const TIME_TO_AUTHENTICATE = MINUTE;
const LONGEST_SILENCE = 10 * MINUTE;

type Serve = (channel: ServerChannel, request: SshRequest) => void;

export async function startSshServer(app: App, address: string): Promise<Stop> {
  const underWay = new Set<Promise<void>>();
  const serve: Serve = (channel, request) => {
    const command = serveChannel(app, channel, request).finally(() => underWay.delete(command));
    underWay.add(command);
  };
  const options = { hostKeys: [hostKeyOf(app)], ident: "reviewos" };
  const ssh = new ssh2.Server(options, (client) => greetClient(app, client, serve));
  const sockets = new Set<Socket>();
  const listener = createServer((socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    socket.setNoDelay().setTimeout(LONGEST_SILENCE, () => socket.destroy());
    ssh.injectSocket(socket);
  });

  const { hostname, port } = splitAddress(address);
  await once(listener.listen(port, hostname), "listening").catch((error) => {
    refuse("conflict", `Cannot listen for SSH on ${address}: ${messageOf(error)}. Change ssh_listen.`);
  });
  // Port 0 asks for any free one, and clone addresses have to name it.
  app.settings.ssh_listen = address.replace(/\d+$/, String((listener.address() as { port: number }).port));
  return async () => {
    listener.close();
    await drain(Promise.all(underWay));
    for (const socket of sockets) socket.destroy();
  };
}

function greetClient(app: App, client: Connection, serve: Serve): void {
  const deadline = setTimeout(() => client.end(), TIME_TO_AUTHENTICATE);
  client.on("close", () => clearTimeout(deadline));
  // Clients drop connections and speak nonsense all the time. Neither is a fault of ours.
  client.on("error", () => client.end());
  client.on("authentication", (attempt) => {
    const keyId = acceptableKey(app, attempt);
    if (!keyId) return attempt.reject(["publickey"]);
    // Without a signature the client only asks whether this key would do.
    if (attempt.method === "publickey" && attempt.signature) {
      clearTimeout(deadline);
      noteKeyUsed(app, keyId);
      client.on("session", (accept) => serveSession(keyId, accept(), serve));
    }
    attempt.accept();
  });
}

function acceptableKey(app: App, attempt: AuthContext): KeyId | undefined {
  if (attempt.method !== "publickey") return undefined;
  const key = findKey(app.db, fingerprintOf(attempt.key.data));
  if (!key || !keyActor(app.db, key.keyId)) return undefined;
  const { blob, signature, hashAlgo } = attempt;
  if (!signature) return key.keyId;
  const parsed = ssh2.utils.parseKey(key.publicKey);
  // `verify` can return an error rather than throw it.
  return blob && !(parsed instanceof Error) && parsed.verify(blob, signature, hashAlgo) === true
    ? key.keyId
    : undefined;
}

/** What has no listener here is refused: terminals, forwarding and file transfer. */
function serveSession(keyId: KeyId, session: Session, serve: Serve): void {
  let protocol = "";
  session.on("env", (accept, _reject, { key, val }) => {
    if (key === "GIT_PROTOCOL" && /^[\w=:.-]*$/.test(val)) protocol = val;
    accept?.();
  });
  session.on("exec", (accept, _reject, { command }) => serve(accept(), { keyId, command, protocol }));
  session.on("shell", (accept) => serve(accept(), { keyId, command: "", protocol }));
}
