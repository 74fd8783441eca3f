// Which repository `owner/name` means: this instance's or the actions host's. Nobody chooses that for another owner
// by taking a name, in either place.
import { findAccount } from "../accounts/accounts.ts";
import { refuse } from "../common/refusal.ts";
import { findRepository, repositoryById } from "../forge/repositories.ts";
import type { ActionRequest } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import { type ActionUser, findLocal, type LocalSource, requireLocal } from "./local.ts";
import { defaultHostOf, isMirrored, isMissingUpstream, type Mirror, mirrorFor } from "./mirrors.ts";
import { commitHeld } from "./upstream.ts";

/** `note` is for the job's log, where a repository of this instance has the same name. */
export type MirrorSource = Mirror & { kind: "mirror"; note?: string };

export type ActionSource = LocalSource | MirrorSource;

/** Another owner's repository here, whose name the actions host has not been asked about. */
type Contested = { kind: "contested"; local: LocalSource; mirror: MirrorSource };

/** `hasUsed` takes a source's name. Where either source would do, a run keeps the one that it began with. */
export type LocateContext = ActionUser & { hasUsed?: (name: string) => boolean };

export async function locateAction(app: App, context: LocateContext, request: ActionRequest): Promise<ActionSource> {
  const found = await locateOffline(app, context, request);
  if (found.kind !== "contested") return found;
  if (!(await isMissingUpstream(app, found.mirror))) return found.mirror;
  if (context.isTrusted) {
    const row = { ownerId: context.repository.ownerId, name: found.local.name };
    app.db.run("REPLACE INTO local_action_names (ownerId, name) VALUES ($ownerId, $name)", row);
  }
  return found.local;
}

/** As far as it can be told without a word to the actions host. */
export async function locateOffline(
  app: App,
  context: LocateContext,
  request: ActionRequest,
): Promise<ActionSource | Contested> {
  if (request.host?.toLowerCase() === new URL(app.url).host) return requireLocal(app, context, request.repository);
  if (request.host) return mirrorSource(app, request);
  return isOwnName(app, context, request) ? locateOwn(app, context, request) : locateOthers(app, context, request);
}

/** Whether the operator lets the owner's workflows look for its own actions on the actions host. */
export function isOwnerOnHost({ settings }: App, owner: string): boolean {
  return settings.actions_host_owners.some((listed) => listed === "*" || listed.toLowerCase() === owner);
}

export function ownerOf(fullName: string): string {
  return fullName.slice(0, fullName.indexOf("/")).toLowerCase();
}

/**
 * Whether those who wrote the `uses:` meant their own repository by it. A fork's workflows are its parent's. What was
 * written before a transfer or a rename keeps its meaning, or the host's namesake would take it over.
 */
function isOwnName({ db }: App, { repository }: LocateContext, request: ActionRequest): boolean {
  const [owner = "", name = ""] = request.repository.split("/");
  const named = findAccount(db, owner);
  if (!named) return false;
  const parent = repositoryById(db, repository.forkOfId ?? 0);
  const writer = request.written_by === undefined ? undefined : findAccount(db, request.written_by);
  const ownerIds = [repository.ownerId, parent?.ownerId, writer?.id];
  if (ownerIds.includes(named.id)) return true;

  const givenAway = db.all<{ id: number; ownerId: number }>(
    `SELECT id, repositories.ownerId FROM former_owners JOIN repositories ON id = repositoryId
     WHERE former_owners.ownerId = $id`,
    { id: named.id },
  );
  if (givenAway.some(({ id }) => id === repository.id || id === parent?.id)) return true;
  return givenAway.some(({ ownerId }) => ownerIds.includes(ownerId)) && findRepository(db, owner, name) !== undefined;
}

async function locateOwn(app: App, context: LocateContext, request: ActionRequest): Promise<ActionSource> {
  const owner = ownerOf(request.repository);
  const local = findLocal(app, context, request.repository);
  const hasOutside = defaultHostOf(app, request.repository) !== undefined;
  // With no actions host, an outside copy is one that an operator imported.
  const mayGoOutside = hasOutside && (isOwnerOnHost(app, owner) || !app.settings.actions_host);

  if (!mayGoOutside || context.hasUsed?.(request.repository.toLowerCase())) {
    if (typeof local !== "string") return local;
    if (!hasOutside && isOwnerOnHost(app, owner)) {
      refuse("not_found", `${local} Or name the host that has it, with --actions-host.`);
    }
    if (!hasOutside || mayGoOutside) refuse("not_found", local);
    const fix = `an operator adds "${owner}" to actions_host_owners`;
    refuse("not_found", `${local} It is not looked for on ${app.settings.actions_host} unless ${fix}.`);
  }
  const mirror = mirrorSource(app, request);
  if (typeof local === "string" || context.hasUsed?.(mirror.name)) return mirror;
  return (await commitHeld(local.directory, request.ref)) ? local : mirror;
}

function locateOthers(app: App, context: LocateContext, request: ActionRequest): ActionSource | Contested {
  const { id, ownerId } = context.repository;
  const isSettled = app.db.get(
    `SELECT 1 FROM local_action_names
     WHERE name = $name AND ownerId IN (SELECT $ownerId UNION SELECT ownerId FROM former_owners WHERE repositoryId = $id)`,
    { id, ownerId, name: request.repository.toLowerCase() },
  );
  if (isSettled) return requireLocal(app, context, request.repository);

  const [owner = "", name = ""] = request.repository.split("/");
  const namesake = findRepository(app.db, owner, name);
  if (!namesake || namesake.isPrivate) return mirrorSource(app, request);
  if (!defaultHostOf(app, request.repository)) return requireLocal(app, context, request.repository);

  const outside = mirrorSource(app, request);
  const mirror = { ...outside, note: `from ${outside.host}, and not ${app.url}/${namesake.fullName}` };
  const local = findLocal(app, context, request.repository);
  return typeof local === "string" || isMirrored(app.db, mirror) ? mirror : { kind: "contested", local, mirror };
}

function mirrorSource(app: App, request: ActionRequest): MirrorSource {
  return { kind: "mirror", ...mirrorFor(app, request) };
}
