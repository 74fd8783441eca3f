// The server's half of fetch and push, in the stateless form that HTTP uses.
import { FLUSH, packet } from "./packets.ts";
import { type GitOptions, gitBytes, spawnGit } from "./spawn.ts";
import { DURABLE, KEPT, PULLS } from "./update-refs.ts";

export type Service = "upload-pack" | "receive-pack";

export const SERVICE_CONFIG = {
  // actions/checkout asks for a commit by id, and adds a filter for a sparse checkout.
  "uploadpack.allowAnySHA1InWant": "true",
  "uploadpack.allowFilter": "true",
  "receive.denyDeleteCurrent": "refuse",
  "receive.autogc": "false",
  // Git refuses a push to a hidden ref.
  "receive.hideRefs": PULLS,
  "transfer.hideRefs": KEPT,
  ...DURABLE,
};

/** `protocol` is the client's Git-Protocol header. */
export type Exchange = GitOptions & { service: Service; protocol: string };

export async function advertiseRefs(directory: string, exchange: Exchange): Promise<Buffer<ArrayBuffer>> {
  const { service, protocol } = exchange;
  const refs = await gitBytes(directory, [service, "--stateless-rpc", "--advertise-refs", "."], optionsFor(exchange));
  const isVersion2 = service === "upload-pack" && protocol.includes("version=2");
  return isVersion2 ? refs : Buffer.concat([packet(`# service=git-${service}\n`), FLUSH, refs]);
}

/** Git's reply, as it is produced. */
export function answer(directory: string, exchange: Exchange): ReadableStream<Uint8Array> {
  const child = spawnGit(directory, [exchange.service, "--stateless-rpc", "."], optionsFor(exchange));
  // What matters of it also reaches the client on the side band, but an unread pipe would stall git.
  void child.stderr.pipeTo(new WritableStream()).catch(() => {});
  return child.stdout;
}

function optionsFor({ protocol, env, config, input, signal }: Exchange): GitOptions {
  return { input, signal, env: { ...env, GIT_PROTOCOL: protocol }, config: { ...SERVICE_CONFIG, ...config } };
}
