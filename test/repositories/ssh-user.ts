import { join } from "node:path";
import { capture, sh } from "../support/shell.ts";

/**
 * A new key pair, and OpenSSH set up to use nothing else. It is added to the caller's account unless `isAdded` is
 * false.
 */
export async function sshUser(caller, { type = ["-t", "ed25519"], isAdded = true } = {}) {
  const { instance } = caller;
  const file = join(instance.root, instance.uniqueName("key"));
  await sh(["ssh-keygen", "-q", ...type, "-N", "", "-C", "laptop", "-f", file]);
  const publicKey = await Bun.file(`${file}.pub`).text();
  if (isAdded) await caller.post("/api/user/keys", { key: publicKey });

  const settings = [
    ...["IdentitiesOnly=yes", "IdentityAgent=none", "BatchMode=yes", "LogLevel=ERROR"],
    ...["StrictHostKeyChecking=accept-new", `UserKnownHostsFile=${file}.hosts`],
  ];
  const ssh = ["ssh", "-F", "/dev/null", "-i", file, ...settings.map((setting) => `-o${setting}`)];
  const origin = () => `ssh://git@${instance.app.settings.ssh_listen}`;
  return {
    file,
    publicKey,
    remote: ({ path }) => `${origin()}${path}.git`,
    ssh: (...command) => capture([...ssh, origin(), ...command]),
    git: (cwd, ...args) => capture(["git", ...args], { cwd, env: { GIT_SSH_COMMAND: ssh.join(" ") } }),
  };
}
