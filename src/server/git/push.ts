import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Actor, senderOf } from "../../accounts/actor.ts";
import { isDiskFull } from "../../common/disk.ts";
import { logFault } from "../../common/log.ts";
import { authorise, authorisedRepository } from "../../forge/access.ts";
import type { ChangeContext } from "../../forge/change-context.ts";
import { quotaForPush } from "../../forge/quota.ts";
import { auditBypass, judgeMove, mustFastForward } from "../../forge/ref-guards.ts";
import { type Announcement, announceMissedPushes, knownSha, prepareAnnouncement } from "../../forge/refs.ts";
import { findRepository, gitDirectory, type Repository, requireFreeName } from "../../forge/repositories.ts";
import { mayChangeWorkflows } from "../../forge/workflow-changes.ts";
import {
  FLUSH,
  type PushRequest,
  type RefCommand,
  readPushRequest,
  rejection,
  remoteMessage,
} from "../../git/packets.ts";
import { initBare, isRefName, NO_COMMIT, TRIES } from "../../git/refs.ts";
import { locksOfPush, removeStaleLocks } from "../../git/stale-locks.ts";
import { answer, installHooks } from "../../git/transport.ts";
import { createRepository } from "../../operations/repositories/repositories.ts";
import type { App } from "../../store/app.ts";
import { scratchFolder } from "../../store/blobs.ts";
import { applyChange } from "../../store/changes.ts";
import { isFormerAddress } from "../http/moved.ts";
import { inspectPush } from "./inspect-push.ts";
import { describePush } from "./push-report.ts";

/** What git says of a pack that is over `receive.maxInputSize`. */
const OVER_INPUT_SIZE = "pack exceeds maximum allowed size";

/** The owner and name that a client has asked to push to. */
export type PushAddress = { owner: string; name: string };

/** Nothing for a new name under one's own account, which a push may create. A former address is not a new name. */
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
  const quota = quotaForPush({ app, repository });
  const receive = (config: Record<string, string>): ReadableStream<Uint8Array> => {
    const settings = { config: { ...config, ...quota.config }, env: quota.env };
    return answer(gitDirectory(app, repository), {
      service: "receive-pack",
      protocol,
      input: request.stream,
      ...settings,
    });
  };

  const { objections, bypasses } = judgePush(app, actor, repository, request);
  if (objections.size > 0) {
    // Only git knows where the pack ends, so it still reads the push, with every ref hidden from it.
    await receive({ "receive.hideRefs": "refs" }).pipeTo(new WritableStream());
    return new Blob([new Uint8Array(rejection(request, objections))]).stream();
  }
  const context = { app, repository, sender: senderOf(actor) };
  if (!mayChangeWorkflows(context) && request.commands.length > 0) {
    const inspected = await inspectPush(context, request, protocol);
    if ("objections" in inspected) return new Blob([new Uint8Array(rejection(request, inspected.objections))]).stream();
    request.stream = inspected.stream;
  }
  // A push cannot be tried a second time, so this comes first.
  const refs = request.commands.map(({ ref }) => ref).filter((ref) => ref.startsWith("refs/") && isRefName(ref));
  await removeStaleLocks(gitDirectory(app, repository), locksOfPush(refs));
  // Whether a push is forced shows only once its commits are here, so git itself is told to refuse that.
  const isGuarded = request.commands.some((command) => mustFastForward(app.db, repository, command));
  app.gitHookSettings ??= installHooks(join(app.folder, "git-hooks"));
  const output = receive({
    ...app.gitHookSettings,
    "receive.denyNonFastForwards": String(isGuarded),
    // While a push is in quarantine, git takes the repository for its own alternate, and would list its refs twice.
    "core.alternateRefsCommand": "true",
  });
  let isListening = true;

  // This runs to its end even if the client leaves, because the refs may have moved all the same.
  const relay = async (send: (bytes: Uint8Array) => void): Promise<void> => {
    let withheld = Buffer.alloc(0);
    let isTooLarge = false;
    for await (const bytes of output) {
      isTooLarge ||= Buffer.from(bytes).includes(OVER_INPUT_SIZE);
      // The last packet ends the conversation, so ours have to go in before it.
      const pending = Buffer.concat([withheld, bytes]);
      withheld = pending.subarray(-FLUSH.length);
      if (pending.length > FLUSH.length) send(pending.subarray(0, -FLUSH.length));
    }
    const report = isTooLarge ? `${quota.refusal}\n` : await announcePush(context, request, bypasses);
    const canPrint = request.hasSideBand && withheld.equals(FLUSH);
    send(
      Buffer.concat([
        canPrint ? remoteMessage(noteOfMove(app, repository, address) + report) : Buffer.alloc(0),
        withheld,
      ]),
    );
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

function noteOfMove({ url }: App, repository: Repository, { owner, name }: PushAddress): string {
  if (!isFormerAddress(repository, owner, name)) return "";
  return `${owner}/${name} has moved to ${url}/${repository.fullName}. The old address still works.\n`;
}

/** The commands that go ahead only because the pusher may bypass a rule, with what that rule would have said. */
type Bypasses = Map<RefCommand, string>;

function judgePush(
  app: App,
  actor: Actor,
  repository: Repository,
  { commands }: PushRequest,
): { objections: Map<string, string>; bypasses: Bypasses } {
  const objections = new Map<string, string>();
  const bypasses: Bypasses = new Map();
  for (const command of commands) {
    const { objection, bypassed } = judgeMove(app.db, repository, command, senderOf(actor));
    if (command.ref.startsWith(TRIES)) objections.set(command.ref, `${TRIES} is kept for "reviewos ci try".`);
    if (objection) objections.set(command.ref, objection.replace(/\p{Cc}/gu, " "));
    if (bypassed) bypasses.set(command, bypassed);
  }
  return { objections, bypasses };
}

function recordPush(context: ChangeContext, { commands }: PushRequest, bypasses: Bypasses): Promise<Announcement> {
  const { app, repository } = context;
  return applyChange(app, async (preparation) => {
    const refs = commands.map(({ ref }) => ref);
    const announce = await prepareAnnouncement({ ...context, ...preparation }, refs);
    return () => {
      const tipOf = ({ ref }: RefCommand): string => knownSha(app.db, repository, ref) ?? NO_COMMIT;
      const asked = [...bypasses].map(([command, reason]) => ({ command, reason, earlier: tipOf(command) }));
      const announcement = announce();
      // Git may have refused a command for reasons of its own.
      const made = asked.filter(({ command, earlier }) => tipOf(command) !== earlier || earlier === command.after);
      for (const { command, reason } of made) auditBypass(context, command, reason);
      const notes = made.map(({ reason }) => `You bypassed a rule, which is in the audit log: ${reason}`);
      return { ...announcement, notes: [...announcement.notes, ...notes] };
    };
  });
}

async function announcePush(context: ChangeContext, request: PushRequest, bypasses: Bypasses): Promise<string> {
  const { app, repository } = context;
  if (request.commands.length === 0) return "";
  try {
    const announcement = await recordPush(context, request, bypasses);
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
