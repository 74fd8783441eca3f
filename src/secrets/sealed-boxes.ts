// GitHub's clients send a secret in a libsodium sealed box, for a public key that they ask for first.
import { isUtf8 } from "node:buffer";
import type Sodium from "libsodium-wrappers";
import { refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import type { Holder } from "./holders.ts";

/** `key` is in base64. */
export type SealingKey = { id: string; key: string };

async function loadSodium(): Promise<typeof Sodium> {
  const { default: sodium } = await import("libsodium-wrappers");
  await sodium.ready;
  return sodium;
}

/** Each holder has its own, or a box that somebody had seen could be opened by setting it as a secret of their own. */
async function keysOf(
  app: App,
  { level, holderId }: Holder,
): Promise<{ id: string; publicKey: Uint8Array; privateKey: Uint8Array }> {
  const seed = Buffer.from(app.key.digest("sealed-box", `${level}/${holderId}`), "base64url");
  const pair = (await loadSodium()).crypto_box_seed_keypair(seed);
  return { ...pair, id: String(Buffer.from(pair.publicKey).readUIntBE(0, 6)) };
}

export async function sealingKeyOf(app: App, holder: Holder): Promise<SealingKey> {
  const { id, publicKey } = await keysOf(app, holder);
  return { id, key: publicKey.toBase64() };
}

export async function openSealedBox(app: App, holder: Holder, keyId: string, box: string): Promise<string> {
  const { id, publicKey, privateKey } = await keysOf(app, holder);
  if (keyId !== id)
    refuse("invalid", `key_id: is not that of this ${holder.level}'s key. Read secrets/public-key again.`);
  const sodium = await loadSodium();
  let value: Uint8Array;
  try {
    value = sodium.crypto_box_seal_open(Buffer.from(box, "base64"), publicKey, privateKey);
  } catch {
    refuse("invalid", "encrypted_value: must be a sealed box for the public key, in base64");
  }
  if (!isUtf8(value)) refuse("invalid", "encrypted_value: must hold text. Encode a binary file as base64 first.");
  return Buffer.from(value).toString();
}
