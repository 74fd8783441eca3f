import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Actor, senderOf } from "../../accounts/actor.ts";
import { isDiskFull } from "../../common/disk.ts";
import { logFault } from "../../common/log.ts";
import { authorise, authorisedRepository } from "../../forge/access.ts";
import { mustFastForward, whyProtected } from "../../forge/move-ref.ts";
import { announceMissedPushes, reconcileRefs } from "../../forge/refs.ts";
import { findRepository, gitDirectory, type Repository, requireFreeName } from "../../forge/repositories.ts";
import { FLUSH, type PushRequest, readPushRequest, rejection, remoteMessage } from "../../git/packets.ts";
import { initBare, isRefName } from "../../git/refs.ts";
import { locksOfPush, removeStaleLocks } from "../../git/stale-locks.ts";
import { answer, installHooks } from "../../git/transport.ts";
import { createRepository } from "../../operations/repositories/repositories.ts";
import type { App } from "../../store/app.ts";
import { scratchFolder } from "../../store/blobs.ts";
import { inspectJobPush } from "./job-push.ts";
import { describePush } from "./push-report.ts";

/** The owner and name that a client has asked to push to. */
export type PushAddress = { owner: string; name: string };

/** Nothing for a new name under one's own account, which a push may create. */
function findPushTarget(app: App, actor: Actor, { owner, name }: PushAddress): Repository | undefined {
  const isOwn = actor.kind === "user" && actor.user.name.toLowerCase() === owner.toLowerCase();
  if (!isOwn || findRepository(app.db, owner, name))
    return authorisedRepository(app.db, actor, owner, name, "repository:push");
  authorise(app.db, actor, actor.user, "owner:create-repository");
  requireFreeName(app.db, owner, name);
  return undefined;
}

/** For when something is about to arrive. Until then the client may yet give up, and must leave no repository behind. */
export async function ensurePushTarget(app: App, actor: Actor, address: PushAddress): Promise<Repository> {
  const { owner, name } = address;
  if (!findPushTarget(app, actor, address)) await createRepository.call(app, actor, { owner, repo: name });
  return authorisedRepository(app.db, actor, owner, name, "repository:push");
}

/** What the client is told before it sends its push. `greeting` is that of its transport. */
export async function greetPush(
  app: App,
  actor: Actor,
  address: PushAddress,
  greeting: (directory: string) => Promise<Buffer<ArrayBuffer>>,
): Promise<Buffer<ArrayBuffer>> {
  const repository = findPushTarget(app, actor, address);
  if (repository) {
    if (!app.repositoriesInStep.has(repository.id)) await announceMissedPushes(app, repository);
    app.repositoriesInStep.add(repository.id);
    return greeting(gitDirectory(app, repository));
  }
  const empty = join(scratchFolder(app), randomUUID());
  try {
    await initBare(empty);
    return await greeting(empty);
  } finally {
    await rm(empty, { recursive: true, force: true });
  }
}

/** Git's reply to a push. It does not end until the push's runs exist, and it tells the client about them. */
export async function receivePush(
  app: App,
  actor: Actor,
  address: PushAddress,
  body: ReadableStream<Uint8Array>,
  protocol: string,
): Promise<ReadableStream<Uint8Array>> {
  const exists = findPushTarget(app, actor, address) !== undefined;
  const request = await readPushRequest(body);
  if (!exists && request.commands.length === 0) return new Blob([]).stream();
  const repository = await ensurePushTarget(app, actor, address);
  const receive = (config: Record<string, string>): ReadableStream<Uint8Array> => {
    return answer(gitDirectory(app, repository), { service: "receive-pack", protocol, input: request.stream, config });
  };

  const objections = objectionsTo(app, repository, request);
  if (objections.size > 0) {
    // Only git knows where the pack ends, so it still reads the push, with every ref hidden from it.
    await receive({ "receive.hideRefs": "refs" }).pipeTo(new WritableStream());
    return new Blob([new Uint8Array(rejection(request, objections))]).stream();
  }
  if (actor.kind === "job" && request.commands.length > 0) {
    const inspected = await inspectJobPush(app, repository, request, protocol);
    if ("objections" in inspected) return new Blob([new Uint8Array(rejection(request, inspected.objections))]).stream();
    request.stream = inspected.stream;
  }
  // A push cannot be tried a second time, so this comes first.
  const refs = request.commands.map(({ ref }) => ref).filter((ref) => ref.startsWith("refs/") && isRefName(ref));
  await removeStaleLocks(gitDirectory(app, repository), locksOfPush(refs));
  // Whether a push is forced shows only once its commits are here, so git itself is told to refuse that.
  const isGuarded = request.commands.some((command) => mustFastForward(app.db, repository, command));
  app.gitHookSettings ??= installHooks(join(app.folder, "git-hooks"));
  const output = receive({ ...app.gitHookSettings, "receive.denyNonFastForwards": String(isGuarded) });
  let isListening = true;

  // This runs to its end even if the client leaves, because the refs may have moved all the same.
  const relay = async (send: (bytes: Uint8Array) => void): Promise<void> => {
    let withheld = Buffer.alloc(0);
    for await (const bytes of output) {
      // The last packet ends the conversation, so ours have to go in before it.
      const pending = Buffer.concat([withheld, bytes]);
      withheld = pending.subarray(-FLUSH.length);
      if (pending.length > FLUSH.length) send(pending.subarray(0, -FLUSH.length));
    }
    const report = await announcePush(app, actor, repository, request);
    const canPrint = request.hasSideBand && withheld.equals(FLUSH);
    send(Buffer.concat([canPrint ? remoteMessage(report) : Buffer.alloc(0), withheld]));
  };

  return new ReadableStream({
    async start(controller) {
      await relay((bytes) => isListening && bytes.length > 0 && controller.enqueue(bytes));
      if (isListening) controller.close();
    },
    cancel() {
      isListening = false;
    },
  });
}

function objectionsTo(app: App, repository: Repository, { commands }: PushRequest): Map<string, string> {
  const objections = new Map<string, string>();
  for (const command of commands) {
    const reason = whyProtected(app.db, repository, command);
    if (reason) objections.set(command.ref, reason.replace(/\p{Cc}/gu, " "));
  }
  return objections;
}

async function announcePush(app: App, actor: Actor, repository: Repository, request: PushRequest): Promise<string> {
  const { commands } = request;
  if (commands.length === 0) return "";
  try {
    const refs = commands.map(({ ref }) => ref);
    const announcement = await reconcileRefs(app, repository, senderOf(actor), refs);
    await app.outbox.deliverBulk(repository.id, announcement.bulk);
    // A fork's pull requests run in the repository that it came from.
    if (repository.forkOfId !== null) await app.outbox.deliver(repository.forkOfId);
    return await describePush(app, repository, request, announcement);
  } catch (error) {
    logFault(`starting the runs of a push to ${repository.fullName}`, error);
    app.repositoriesInStep.delete(repository.id);
    const cause = isDiskFull(error) ? "The server's disk is full." : "The server's log says why.";
    return `The push was stored, but its runs could not be started. ${cause} Push again to start them.\n`;
  }
}
