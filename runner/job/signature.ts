import { messageOf } from "../../src/common/refusal.ts";
import { SECOND } from "../../src/common/time.ts";
import { validate } from "../../src/common/validate.ts";
import type { Assignment } from "../../src/protocol/messages.ts";
import { KeySet, STEP_KEYS_PATH, whyNotVerified } from "../../src/protocol/signatures.ts";
import type { RunnerSettings } from "../settings.ts";

const FETCH_TIMEOUT = 30 * SECOND;

/** Throws if the pool or the runner insists on a signature, and it is wrong or cannot be checked. */
export async function checkSignature(settings: RunnerSettings, assignment: Assignment): Promise<void> {
  if (!assignment.requires_signature && !settings.require_signatures && !settings.step_keys) return;
  const fault = await trustedKeys(settings)
    .then((keys) => whyNotVerified(assignment, keys))
    .catch((error) => `its signature could not be checked (${messageOf(error)})`);
  if (fault) throw new Error(`This runner takes only signed jobs, and refused this one: ${fault}.`);
}

async function trustedKeys({ url, step_keys: pinned }: RunnerSettings): Promise<KeySet> {
  const source = pinned
    ? Bun.file(pinned)
    : await fetch(url + STEP_KEYS_PATH, { signal: AbortSignal.timeout(FETCH_TIMEOUT), redirect: "error" });
  return validate(KeySet, await source.json());
}
