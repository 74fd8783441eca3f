// Keeps the mirrors current, for the day on which the actions host is not there.
import { findAccount } from "../accounts/accounts.ts";
import { findExactTag, reportMove } from "../actions/exact-tags.ts";
import { isOwnerOnHost, locateOffline, ownerOf } from "../actions/locate.ts";
import { listMirrors, type Mirror, mirrorAt, refreshMirror } from "../actions/mirrors.ts";
import { type Files, filesAt, followActions, usesOf } from "../actions/nesting.ts";
import { requireAllowed } from "../actions/policy.ts";
import { commitHeld } from "../actions/upstream.ts";
import { Refusal } from "../common/refusal.ts";
import { DAY } from "../common/time.ts";
import { allRepositories, gitDirectory, type Repository } from "../forge/repositories.ts";
import type { ActionRequest } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import { currentFiles, defaultOrigin } from "./dispatch/offer.ts";

const RECENTLY = 30 * DAY;

/** Refreshes what the default branches' workflows name and the policy allows, and whatever a run has used lately. */
export async function refreshMirrors(app: App, signal?: AbortSignal): Promise<void> {
  if (!app.settings.actions_host && Object.keys(app.settings.actions_origin).length === 0) return;
  const refreshed = new Set<string>();
  const refreshOnce = async (mirror: Mirror): Promise<void> => {
    if (signal?.aborted || refreshed.has(mirror.name)) return;
    refreshed.add(mirror.name);
    await refreshMirror(app, mirror, signal);
  };

  for (const repository of allRepositories(app.db)) {
    const origin = defaultOrigin(app, repository);
    if (!origin || repository.isArchived || signal?.aborted) continue;
    const uses = currentFiles(app, origin).flatMap(({ version }) =>
      version.definition ? usesOf(version.definition) : [],
    );
    await followActions(uses, filesAt(gitDirectory(app, repository), origin.sha), (request) => {
      return allowedFiles(app, repository, request, refreshOnce);
    });
  }
  for (const { host, repository, usedAt } of listMirrors(app.db)) {
    const owner = ownerOf(repository);
    // The host hears of a name of this instance only while a workflow means the host's by it.
    if (findAccount(app.db, owner) && !isOwnerOnHost(app, owner)) continue;
    if (usedAt > app.now() - RECENTLY) await refreshOnce(mirrorAt(app, host, repository));
  }
}

async function allowedFiles(
  app: App,
  repository: Repository,
  request: ActionRequest,
  refresh: (mirror: Mirror) => Promise<void>,
): Promise<Files | undefined> {
  try {
    requireAllowed(app, repository, request);
    const found = await locateOffline(app, { repository, isTrusted: true }, request);
    const source = found.kind === "contested" ? found.local : found;
    if (source.kind === "mirror") await refresh(source);
    const exact = source.kind === "mirror" ? findExactTag(app.db, source, request.ref) : undefined;
    if (exact) reportMove(app, repository.id, exact);
    const sha = await commitHeld(source.directory, exact?.sha ?? request.ref);
    const owner = source.kind === "local" ? source.repository.owner : undefined;
    return sha ? { ...filesAt(source.directory, sha), owner } : undefined;
  } catch (error) {
    // A run that needs the action is told why it cannot have it.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
