// LFS objects travel over HTTP even when the remote is SSH. The SSH session hands the client this to show there.
import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { HOUR } from "../../common/time.ts";
import type { App } from "../../store/app.ts";
import { type KeyId, keyActor } from "./key-holders.ts";

export type LfsToken = { keyId: KeyId; repositoryId: number; level: "read" | "write" };

export const LFS_PASS_LIFETIME = HOUR;
export const LFS_TOKEN_PREFIX = "rvf_";

export function issueLfsPass(app: App, pass: LfsToken): string {
  return LFS_TOKEN_PREFIX + app.key.seal("lfs pass", JSON.stringify({ ...pass, until: app.now() + LFS_PASS_LIFETIME }));
}

export function lfsTokenActor(app: App, credential: string): Actor {
  const pass = openPass(app, credential);
  const actor = pass && pass.until > app.now() && keyActor(app.db, pass.keyId);
  if (!actor) refuse("unauthenticated", "The credential from SSH is no longer valid. Run the command again.");
  return { ...actor, token: { id: 0, repositoryId: pass.repositoryId, scopes: { contents: pass.level } } };
}

function openPass(app: App, credential: string): (LfsToken & { until: number }) | undefined {
  try {
    return JSON.parse(app.key.open("lfs pass", credential.slice(LFS_TOKEN_PREFIX.length)));
  } catch {
    return undefined;
  }
}
