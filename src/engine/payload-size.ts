import type { JsonObject } from "../common/json.ts";
import { refuse } from "../common/refusal.ts";
import { byteSize, KIB } from "../common/sizes.ts";

const LARGEST_PAYLOAD_BYTES = 64 * KIB;

/** For what a caller hands to a run: inputs, or an event's payload. */
export function requireSmallPayload(field: string, value: JsonObject): void {
  if (Buffer.byteLength(JSON.stringify(value)) > LARGEST_PAYLOAD_BYTES) {
    refuse("too_large", `${field} is over the limit of ${byteSize(LARGEST_PAYLOAD_BYTES)}.`);
  }
}
