// What a plugin's reference means now. A run keeps the answer, so a tag that moves changes nothing about a re-run.

import { Refusal, refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { sharesOwner } from "../../forge/access.ts";
import { findRef } from "../../forge/refs.ts";
import { findRepository, gitDirectory, type Repository } from "../../forge/repositories.ts";
import { BRANCHES, isSha, resolveCommit, TAGS } from "../../git/refs.ts";
import type { PluginFiles } from "../../protocol/plugins.ts";
import type { App } from "../../store/app.ts";
import { parsePluginReference } from "../../workflow/plugins.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import { builtInFiles } from "./built-in/all.ts";
import { instanceLevel, ownerLevel, requirePermitted } from "./policy.ts";
import { manifestOf, type Plugin, readPluginFiles, storeFiles } from "./read.ts";

const MOST_PLUGINS_IN_A_FILE = 50;

/** The commit of the workflow file, which vendored plugins are read from. For a fork's run that is the base's. */
type Home = { repository: Repository; sha: string };

type PluginAccess = { mayRead: (repository: Repository) => boolean; home?: Home };

export async function resolvePlugin(app: App, reference: string, access: PluginAccess): Promise<Plugin> {
  const { files, ...version } = await locate(app, reference, access);
  return { manifest: manifestOf(reference, files), digest: storeFiles(app, files), ...version };
}

/** Each plugin that the jobs name, or the reason that it cannot be used. Nothing if they name none. */
export async function resolvePlugins(
  app: App,
  running: Repository,
  home: Home,
  jobs: Workflow["jobs"],
): Promise<Record<string, Plugin | string> | undefined> {
  const references = new Set(
    Object.values(jobs).flatMap((job) => job.reviewos?.plugins?.map((use) => use.reference) ?? []),
  );
  const mayRead = (other: Repository): boolean => !other.isPrivate || sharesOwner(app.db, running, other);
  const found = new Map<string, Plugin | string>();
  for (const reference of references) {
    try {
      if (found.size >= MOST_PLUGINS_IN_A_FILE) {
        refuse("too_large", `A file may name ${MOST_PLUGINS_IN_A_FILE} plugins at most.`);
      }
      const plugin = await resolvePlugin(app, reference, { mayRead, home });
      requirePermitted([instanceLevel(app), ownerLevel(app.db, running)], reference, plugin);
      found.set(reference, plugin);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      found.set(reference, error.message);
    }
  }
  return found.size > 0 ? Object.fromEntries(found) : undefined;
}

type Located = Pick<Plugin, "sha" | "isPinned"> & { files: PluginFiles };

async function locate(app: App, reference: string, { mayRead, home }: PluginAccess): Promise<Located> {
  const place = parsePluginReference(reference) ?? refuse("invalid", `${quote(reference)} does not name a plugin.`);
  if (place.kind === "built-in") return { files: builtInFiles(place.name), isPinned: true };
  if (place.kind === "vendored") {
    if (!home) {
      refuse("invalid", `${reference} is a path in a workflow's repository. Name a repository, as in owner/name#v1.`);
    }
    const files = await readPluginFiles(reference, gitDirectory(app, home.repository), home.sha, place.path);
    return { files, sha: home.sha, isPinned: true };
  }

  const repository = findRepository(app.db, place.owner, place.name);
  if (!repository || !mayRead(repository)) {
    refuse(
      "not_found",
      `There is no plugin repository ${place.owner}/${place.name} that can be used here. Push or mirror it.`,
    );
  }
  const { ref = BRANCHES + repository.defaultBranch } = place;
  const directory = gitDirectory(app, repository);
  const full = isSha(ref) ? ref : findRef(app.db, repository, ref);
  const sha = full && (await resolveCommit(directory, full));
  if (!full || !sha) refuse("not_found", `${repository.fullName} has no branch, tag or full commit ${quote(ref)}.`);
  return {
    files: await readPluginFiles(reference, directory, sha, ""),
    sha,
    isPinned: isSha(full) || full.startsWith(TAGS),
  };
}
