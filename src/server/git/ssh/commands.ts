// The three commands that an SSH client may run. None of them reaches a shell.
import { actorName } from "../../../accounts/actor.ts";
import { refuse } from "../../../common/refusal.ts";
import { SECOND } from "../../../common/time.ts";
import { authorisedRepository } from "../../../forge/access.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { converse, greet } from "../../../git/transport.ts";
import type { App } from "../../../store/app.ts";
import { type KeyId, keyActor } from "../key-holders.ts";
import { lfsEndpoint } from "../lfs.ts";
import { issueLfsPass, LFS_PASS_LIFETIME } from "../lfs-token.ts";
import { ensurePushTarget, greetPush, receivePush } from "../push.ts";

export type SshCall = {
  keyId: KeyId;
  command: string;
  /** The client's GIT_PROTOCOL. */
  protocol: string;
  input: ReadableStream<Uint8Array>;
  /** Fires when the client has gone. */
  signal: AbortSignal;
};

const COMMAND =
  /^git[- ](upload-pack|receive-pack|lfs-authenticate) '?\/?([\w-]+)\/([\w.-]+?)(?:\.git)?\/?'?(?: (\w+))?$/;

/** Yields what the command prints. */
export async function* runSshCommand(app: App, call: SshCall): AsyncGenerator<Uint8Array | string> {
  const { keyId, command, protocol, input, signal } = call;
  // Asked for each command, because one connection can be kept open for many.
  const actor = keyActor(app.db, keyId) ?? refuse("unauthenticated", "This key is no longer accepted.");
  const [, service, owner = "", name = "", direction] = COMMAND.exec(command) ?? [];

  if (service === "upload-pack") {
    const repository = authorisedRepository(app.db, actor, owner, name, "repository:read");
    yield* converse(gitDirectory(app, repository), { service, protocol, input, signal });
  } else if (service === "receive-pack") {
    yield await greetPush(app, actor, { owner, name }, (directory) => greet(directory, { service, protocol }));
    yield* await receivePush(app, actor, { owner, name }, input, protocol);
  } else if (service === "lfs-authenticate") {
    const isUpload = direction === "upload";
    const repository = isUpload
      ? await ensurePushTarget(app, actor, { owner, name })
      : authorisedRepository(app.db, actor, owner, name, "repository:read");
    const pass = issueLfsPass(app, { keyId, repositoryId: repository.id, level: isUpload ? "write" : "read" });
    const header = { Authorization: `Bearer ${pass}` };
    yield JSON.stringify({ href: lfsEndpoint(app, repository), header, expires_in: LFS_PASS_LIFETIME / SECOND });
  } else {
    refuse(
      "invalid",
      `You are signed in as ${actorName(actor)}. There is no shell here: use git, with OWNER/NAME.git.`,
    );
  }
}
