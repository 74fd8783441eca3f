// A signature covers the whole assignment, so whatever a later release adds to one is covered too.
import { createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import * as v from "valibot";
import { isObject } from "../common/json.ts";
import type { Assignment } from "./messages.ts";

export const STEP_KEYS_PATH = "/.well-known/reviewos-step-keys.json";

/** A JSON Web Key Set. */
export const KeySet = v.object({ keys: v.array(v.looseObject({ kid: v.string(), crv: v.optional(v.string()) })) });
export type KeySet = v.InferOutput<typeof KeySet>;

/** JSON with no white space and with each object's members in order of their names, less the signature itself. */
export function canonicalForm({ signature: _, ...signed }: Assignment): Buffer {
  return Buffer.from(canonicalJson(signed));
}

function canonicalJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  if (!isObject(value)) return `[${(value as unknown[]).map(canonicalJson).join(",")}]`;
  let members = "";
  for (const name of Object.keys(value).sort()) {
    if (value[name] !== undefined) members += `${members && ","}${JSON.stringify(name)}:${canonicalJson(value[name])}`;
  }
  return `{${members}}`;
}

export function signed(assignment: Assignment, key: { id: string; privateKey: KeyObject }): Assignment {
  const value = sign(null, canonicalForm(assignment), key.privateKey).toString("base64url");
  return { ...assignment, signature: { key_id: key.id, value } };
}

/** Nothing if one of the keys has signed exactly this. */
export function whyNotVerified(assignment: Assignment, { keys }: KeySet): string | undefined {
  const { signature } = assignment;
  if (!signature) return "it is not signed";
  const jwk = keys.find(({ kid }) => kid === signature.key_id);
  if (jwk?.crv !== "Ed25519") return `it is signed by the key ${signature.key_id}, which this runner does not trust`;
  const key = createPublicKey({ key: jwk, format: "jwk" });
  const isGenuine = verify(null, canonicalForm(assignment), key, Buffer.from(signature.value, "base64url"));
  return isGenuine ? undefined : "it is not what the server signed";
}
