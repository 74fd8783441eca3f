// The server's half of fetch and push.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FLUSH, packet } from "./packets.ts";
import PRE_RECEIVE from "./pre-receive.sh" with { type: "text" };
import { NO_COMMIT } from "./refs.ts";
import { type GitOptions, gitBytes, spawnGit } from "./spawn.ts";
import { DURABLE, KEPT, PULLS } from "./update-refs.ts";

export type Service = "upload-pack" | "receive-pack";

const PLACEHOLDER = `${NO_COMMIT} capabilities^{}`;
const OBJECT_THAT_NOBODY_HAS = "1".padStart(40, "0");

const SERVICE_CONFIG = {
  // actions/checkout asks for a commit by id, and adds a filter for a sparse checkout.
  "uploadpack.allowAnySHA1InWant": "true",
  "uploadpack.allowFilter": "true",
  "receive.denyDeleteCurrent": "refuse",
  // None has a meaning here. Without this, a client that is set to send one could not push at all.
  "receive.advertisePushOptions": "true",
  "receive.autogc": "false",
  // Git refuses a push to a hidden ref.
  "receive.hideRefs": PULLS,
  "transfer.hideRefs": KEPT,
  ...DURABLE,
};

/** Writes the hook that checks a push's objects into the folder. Returns the settings that have git run it. */
export function installHooks(folder: string): Record<string, string> {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "pre-receive"), PRE_RECEIVE, { mode: 0o700 });
  return { "core.hooksPath": folder, "advice.ignoredHook": "false" };
}

/** `protocol` is the client's Git-Protocol header. */
export type Exchange = GitOptions & { service: Service; protocol: string };

/** What git says before the client has said anything. */
export async function greet(directory: string, exchange: Exchange): Promise<Buffer<ArrayBuffer>> {
  const args = [exchange.service, "--stateless-rpc", "--advertise-refs", "."];
  const greeting = await gitBytes(directory, args, optionsFor(exchange));
  return exchange.service === "receive-pack" ? withoutPlaceholder(greeting) : greeting;
}

/**
 * An empty repository's greeting has a placeholder for a ref, which a client that uses SHA-256 takes for a protocol error.
 * Told instead that we have some object, it reads on, and says that the hash algorithms differ.
 */
function withoutPlaceholder(greeting: Buffer<ArrayBuffer>): Buffer<ArrayBuffer> {
  const end = Number.parseInt(greeting.toString("latin1", 0, 4), 16);
  const line = greeting.toString("latin1", 4, end);
  if (!line.startsWith(PLACEHOLDER)) return greeting;
  return Buffer.concat([packet(line.replace(PLACEHOLDER, `${OBJECT_THAT_NOBODY_HAS} .have`)), greeting.subarray(end)]);
}

/** The greeting as HTTP carries it. */
export async function advertiseRefs(directory: string, exchange: Exchange): Promise<Buffer<ArrayBuffer>> {
  const { service, protocol } = exchange;
  const refs = await greet(directory, exchange);
  const isVersion2 = service === "upload-pack" && protocol.includes("version=2");
  return isVersion2 ? refs : Buffer.concat([packet(`# service=git-${service}\n`), FLUSH, refs]);
}

/** Git's reply to one request, as it is produced. */
export function answer(directory: string, exchange: Exchange): ReadableStream<Uint8Array> {
  return spawnGit(directory, [exchange.service, "--stateless-rpc", "."], optionsFor(exchange)).stdout;
}

/** The greeting and every reply, over a connection that stays open. */
export function converse(directory: string, exchange: Exchange): ReadableStream<Uint8Array> {
  return spawnGit(directory, [exchange.service, "."], optionsFor(exchange)).stdout;
}

function optionsFor({ protocol, env, config, input, signal }: Exchange): GitOptions {
  return { input, signal, env: { ...env, GIT_PROTOCOL: protocol }, config: { ...SERVICE_CONFIG, ...config } };
}
