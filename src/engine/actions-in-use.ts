// Keeps the mirrors current, for the day on which the actions host is not there.
import { listMirrors, type Mirror, mirrorAt, mirrorFor, refreshMirror } from "../actions/mirrors.ts";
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
    const mirror = mirrorFor(app, request);
    await refresh(mirror);
    const sha = await commitHeld(mirror.directory, request.ref);
    return sha ? filesAt(mirror.directory, sha) : undefined;
  } catch (error) {
    // A run that needs the action is told why it cannot have it.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
