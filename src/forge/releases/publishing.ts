// Creating, changing and deleting releases, and the `release` events that follow.
import type { Sender } from "../../accounts/actor.ts";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { NO_COMMIT, resolveCommit, TAGS } from "../../git/refs.ts";
import { releasePayload } from "../github/releases.ts";
import { authoredBy, type ChangeContext } from "../issues/issues.ts";
import { moveRef } from "../move-ref.ts";
import { inTurn } from "../pulls/pulls.ts";
import { gitDirectory } from "../repositories.ts";
import { requireCommit } from "../revisions.ts";
import { findRelease, isDraft, nextPrecedence, type Release, releaseTagged } from "./releases.ts";

declare module "../../store/outbox.ts" {
  interface Events {
    /** `action` and `payload` are GitHub's. `sha` is the tag's commit. */
    "release.activity": { action: string; sender: Sender; release: Release; sha: string; payload: JsonObject };
  }
}

export type ReleaseChanges = Partial<Pick<Release, "tag" | "target" | "name" | "body">> & {
  draft?: boolean;
  prerelease?: boolean;
  latest?: boolean;
};

export function createRelease(context: ChangeContext, details: ReleaseChanges & { tag: string }): Promise<Release> {
  const { app, repository } = context;
  const { tag, target = repository.defaultBranch, name = "", body = "", draft, prerelease = false, latest } = details;
  return inTurn(app, repository, async () => {
    const sha = draft ? undefined : await claimTag(context, { tag, target });
    return app.db.transaction(() => {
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
      if (sha) announce(context, release, sha, ["created", "published", standingOf(release)]);
      return release;
    });
  });
}

export function changeRelease(context: ChangeContext, id: number, changes: ReleaseChanges): Promise<Release> {
  const { app, repository } = context;
  return inTurn(app, repository, async () => {
    const before = findRelease(app.db, repository, id);
    const { tag = before.tag, target = before.target, name = before.name, body = before.body } = changes;
    const { draft = isDraft(before), prerelease = before.isPrerelease === 1 } = changes;
    const takesTag = !draft && (isDraft(before) || tag !== before.tag);
    const sha = takesTag ? await claimTag(context, { tag, target }) : await taggedCommit(context, before.tag);
    // Publishing makes a release the latest, unless its draft said otherwise.
    const latest = changes.latest ?? (isDraft(before) && before.precedence !== null ? true : undefined);
    const precedence = latest ? nextPrecedence(app.db, repository) : before.precedence;

    return app.db.transaction(() => {
      const publishedAt = draft ? null : (before.publishedAt ?? app.now());
      const standing = { isPrerelease: prerelease, publishedAt, precedence: latest === false ? null : precedence };
      app.db.update("releases", { id }, { tag, target, name, body, ...standing });
      const after = findRelease(app.db, repository, id);
      if (sha) announce(context, after, sha, actionsBetween(before, after));
      return after;
    });
  });
}

/** The tag stays. */
export async function deleteRelease(context: ChangeContext, release: Release): Promise<void> {
  const sha = isDraft(release) ? undefined : await taggedCommit(context, release.tag);
  context.app.db.transaction(() => {
    if (sha) announce(context, release, sha, ["deleted"]);
    context.app.db.run("DELETE FROM releases WHERE id = $id", { id: release.id });
  });
}

export function taggedCommit({ app, repository }: ChangeContext, tag: string): Promise<string | undefined> {
  return resolveCommit(gitDirectory(app, repository), TAGS + tag);
}

/** Checks that no release has the tag, creates it if need be, and returns its commit. */
async function claimTag(context: ChangeContext, { tag, target }: Pick<Release, "tag" | "target">): Promise<string> {
  const { app, repository, sender } = context;
  if (releaseTagged(app.db, repository, tag)) refuse("conflict", `tag: ${tag} already has a release. Edit that one.`);
  const existing = await taggedCommit(context, tag);
  if (existing) return existing;
  const sha = await requireCommit(app, repository, target);
  await moveRef(app, repository, { ref: TAGS + tag, before: NO_COMMIT, after: sha, sender });
  return sha;
}

function standingOf({ isPrerelease }: Release): string {
  return isPrerelease ? "prereleased" : "released";
}

/** As on GitHub, nothing that is done to a draft is an event. */
function actionsBetween(before: Release, after: Release): string[] {
  if (isDraft(after)) return isDraft(before) ? [] : ["unpublished"];
  if (isDraft(before)) return ["published", standingOf(after)];
  return before.isPrerelease === after.isPrerelease ? ["edited"] : ["edited", standingOf(after)];
}

function announce({ app, repository, sender }: ChangeContext, release: Release, sha: string, actions: string[]): void {
  for (const action of actions) {
    const payload = { action, release: releasePayload(app, repository, release) };
    app.outbox.emit(repository.id, "release.activity", { action, sender, release, sha, payload });
  }
}
