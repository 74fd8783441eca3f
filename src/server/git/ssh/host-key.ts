import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ssh2 from "ssh2";
import { fingerprintOf } from "../../../accounts/ssh-keys.ts";
import { refuse } from "../../../common/refusal.ts";
import type { App } from "../../../store/app.ts";

/** Made at the first start. An operator who is moving from another host can put that one's key in its place. */
export function hostKeyOf(app: App): string {
  const file = join(app.folder, "ssh-host.key");
  if (!existsSync(file)) {
    writeFileSync(file, ssh2.utils.generateKeyPairSync("ed25519").private, { mode: 0o600, flush: true });
  }
  return readFileSync(file, "utf8");
}

export function hostFingerprint(app: App): string {
  const key = ssh2.utils.parseKey(hostKeyOf(app));
  if (key instanceof Error) refuse("invalid", `ssh-host.key in ${app.folder} is not a private key: ${key.message}`);
  return fingerprintOf(key.getPublicSSH());
}
