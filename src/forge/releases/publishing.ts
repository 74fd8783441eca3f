// Creating, changing and deleting releases, and the `release` events that follow.

import type { Sender } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { NO_COMMIT, resolveCommit, TAGS } from "../../git/refs.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { type ChangeContext, lockRepository, type PrepareContext } from "../change-context.ts";
import { authoredBy } from "../issues/issues.ts";
import { prepareRefMove } from "../move-ref.ts";
import { gitDirectory } from "../repositories.ts";
import { requireCommit } from "../revisions.ts";
import { assetsOf, type DetailedRelease } from "./assets.ts";
import { findRelease, isDraft, nextPrecedence, type Release, releaseTagged } from "./releases.ts";

export type ReleaseFact = {
  kind: "created" | "published" | "released" | "prereleased" | "edited" | "unpublished" | "deleted";
};

/** `release` is as the fact left it, or as it last was. `sha` is its tag's commit. */
export type ReleaseActivity = {
  sender: Sender;
  fact: ReleaseFact;
  release: DetailedRelease;
  sha: string;
  before?: Release;
};

declare module "../../store/outbox.ts" {
  interface Events {
    "release.activity": ReleaseActivity;
  }
}

export type ReleaseChanges = Partial<Pick<Release, "tag" | "target" | "name" | "body">> & {
  draft?: boolean;
  prerelease?: boolean;
  latest?: boolean;
};

export async function prepareRelease(
  context: PrepareContext,
  details: ReleaseChanges & { tag: string },
): Promise<PreparedChange<Release>> {
  const { app, repository } = context;
  const { tag, target = repository.defaultBranch, name = "", body = "", draft, prerelease = false, latest } = details;
  await lockRepository(context);
  const recordTag = draft ? undefined : await prepareTag(context, { tag, target });
  return () => {
    const sha = recordTag?.();
    const id = app.db.insert("releases", {
      repositoryId: repository.id,
      tag,
      target,
      name,
      body,
      ...authoredBy(context),
      isPrerelease: prerelease,
      publishedAt: draft ? null : app.now(),
      precedence: latest === false ? null : nextPrecedence(app.db, repository),
    });
    const release = findRelease(app.db, repository, id);
    if (sha) recordFacts(context, release, sha, ["created", "published", standingOf(release)]);
    return release;
  };
}

export async function prepareReleaseChange(
  context: PrepareContext,
  id: number,
  changes: ReleaseChanges,
): Promise<PreparedChange<Release>> {
  const { app, repository } = context;
  await lockRepository(context);
  const before = findRelease(app.db, repository, id);
  const { tag = before.tag, target = before.target, name = before.name, body = before.body } = changes;
  const { draft = isDraft(before), prerelease = before.isPrerelease === 1 } = changes;
  const takesTag = !draft && (isDraft(before) || tag !== before.tag);
  const recordTag = takesTag ? await prepareTag(context, { tag, target }) : undefined;
  const tagged = takesTag ? undefined : await taggedCommit(context, before.tag);

  return () => {
    const sha = recordTag?.() ?? tagged;
    // Publishing makes a release the latest, unless its draft said otherwise.
    const latest = changes.latest ?? (isDraft(before) && before.precedence !== null ? true : undefined);
    const precedence = latest ? nextPrecedence(app.db, repository) : before.precedence;
    const publishedAt = draft ? null : (before.publishedAt ?? app.now());
    const standing = { isPrerelease: prerelease, publishedAt, precedence: latest === false ? null : precedence };
    app.db.update("releases", { id }, { tag, target, name, body, ...standing });
    const after = findRelease(app.db, repository, id);
    if (sha) recordFacts(context, after, sha, changesBetween(before, after), before);
    return after;
  };
}

/** The tag stays. */
export async function prepareReleaseDeletion(context: PrepareContext, id: number): Promise<PreparedChange> {
  const { app, repository } = context;
  await lockRepository(context);
  const release = findRelease(app.db, repository, id);
  const sha = isDraft(release) ? undefined : await taggedCommit(context, release.tag);
  return () => {
    if (sha) recordFacts(context, release, sha, ["deleted"]);
    app.db.run("DELETE FROM releases WHERE id = $id", { id });
  };
}

export function taggedCommit({ app, repository }: ChangeContext, tag: string): Promise<string | undefined> {
  return resolveCommit(gitDirectory(app, repository), TAGS + tag);
}

/** Checks that no release has the tag, and creates it if need be. The result is the tag's commit. */
async function prepareTag(
  context: PrepareContext,
  { tag, target }: Pick<Release, "tag" | "target">,
): Promise<PreparedChange<string>> {
  const { app, repository } = context;
  if (releaseTagged(app.db, repository, tag)) refuse("conflict", `tag: ${tag} already has a release. Edit that one.`);
  const existing = await taggedCommit(context, tag);
  if (existing) return () => existing;
  const sha = await requireCommit(app, repository, target);
  const recordMove = await prepareRefMove(context, { ref: TAGS + tag, before: NO_COMMIT, after: sha, isDirect: true });
  return () => {
    recordMove();
    return sha;
  };
}

function standingOf({ isPrerelease }: Release): ReleaseFact["kind"] {
  return isPrerelease ? "prereleased" : "released";
}

/** As on GitHub, nothing that is done to a draft is an event. */
function changesBetween(before: Release, after: Release): ReleaseFact["kind"][] {
  if (isDraft(after)) return isDraft(before) ? [] : ["unpublished"];
  if (isDraft(before)) return ["published", standingOf(after)];
  return before.isPrerelease === after.isPrerelease ? ["edited"] : ["edited", standingOf(after)];
}

function recordFacts(
  context: ChangeContext,
  changed: Release,
  sha: string,
  kinds: ReleaseFact["kind"][],
  before?: Release,
): void {
  const { app, repository, sender } = context;
  const release = { ...changed, assets: assetsOf(app.db, changed) };
  for (const kind of kinds)
    app.outbox.emit(repository.id, "release.activity", { sender, fact: { kind }, release, sha, before });
}
