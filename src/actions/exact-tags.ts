// A tag such as v1.2.3 stays at the commit at which the instance first saw it. One that moves has most likely been hijacked.
import { existsSync } from "node:fs";
import { refuse } from "../common/refusal.ts";
import { resolveCommit, TAGS } from "../git/refs.ts";
import { git } from "../git/spawn.ts";
import type { App } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import { vouchFor } from "./locked.ts";

declare module "../store/outbox.ts" {
  interface Events {
    /** The event's repository is one that uses the tag. */
    "action.tag_moved": { uses: string; sha: string; movedTo: string };
  }
}

const EXACT = /(^|[-/@_])v?\d+\.\d+\.\d+([-+.][\w.+-]*)?$/i;

type MirrorName = { host: string; repository: string };

export type ExactTag = MirrorName & { tag: string; sha: string; movedTo: string | null; isTold: Bit };

export function isExactVersion(ref: string): boolean {
  return EXACT.test(ref);
}

/** Notes the exact tags that a mirror has now: those that are new, and those that have moved or moved back. */
export async function noteExactTags(app: App, mirror: MirrorName & { directory: string }): Promise<void> {
  const { host, repository, directory } = mirror;
  if (!existsSync(directory)) return;
  const listing = await git(directory, ["show-ref", "--tags", "--dereference"]).catch(() => "");
  // An annotated tag's commit comes on the line after it.
  const commits = new Map(
    [...listing.matchAll(/^(\w+) refs\/tags\/(.+?)(?:\^\{\})?$/gm)].map(([, sha, tag]) => [tag, sha]),
  );
  const known = app.db.all<ExactTag>(
    "SELECT * FROM action_tags WHERE host = $host AND repository = $repository",
    mirror,
  );
  const last = new Map(known.map(({ tag, sha, movedTo }) => [tag, movedTo ?? sha]));
  const changed = [...commits].filter(([tag = "", sha]) => isExactVersion(tag) && last.get(tag) !== sha);
  if (changed.length === 0) return;

  const sql = `INSERT INTO action_tags (host, repository, tag, sha) VALUES ($host, $repository, $tag, $sha)
               ON CONFLICT DO UPDATE SET movedTo = nullif($sha, sha), isTold = 0`;
  app.db.transaction(() => {
    for (const [tag, sha] of changed) app.db.run(sql, { host, repository, tag, sha });
  });
  // No ref may lead to a moved tag's first commit any more, and runs still need it.
  const moved = known.filter(({ tag }) => changed.some(([name]) => name === tag));
  for (const { sha } of moved) if (await resolveCommit(directory, sha)) await vouchFor(directory, sha);
}

export function findExactTag(db: Db, { host, repository }: MirrorName, ref: string): ExactTag | undefined {
  const sql = "SELECT * FROM action_tags WHERE host = $host AND repository = $repository AND tag = $tag";
  return db.get(sql, { host, repository, tag: ref.startsWith(TAGS) ? ref.slice(TAGS.length) : ref });
}

export function listMovedTags(db: Db): (ExactTag & { movedTo: string })[] {
  return db.all("SELECT * FROM action_tags WHERE movedTo IS NOT NULL ORDER BY repository, host, tag");
}

/** Once for each move, and only of a tag that some repository uses. */
export function reportMove(
  app: App,
  repositoryId: number,
  { host, repository, tag, sha, movedTo, isTold }: ExactTag,
): void {
  if (!movedTo || isTold) return;
  app.db.transaction(() => {
    app.db.update("action_tags", { host, repository, tag }, { isTold: true });
    app.outbox.emit(repositoryId, "action.tag_moved", { uses: `${host}/${repository}@${tag}`, sha, movedTo });
  });
}

/** `sha` is the commit that was looked at, in case the tag has moved again since. */
export function acceptMove(db: Db, mirror: MirrorName, ref: string, sha: string): void {
  const { host, repository } = mirror;
  const found = findExactTag(db, mirror, ref);
  if (!found?.movedTo) refuse("not_found", `${host}/${repository} has no tag ${ref} that has moved.`);
  if (found.movedTo !== sha)
    refuse("conflict", `${ref} is now at ${found.movedTo}, and not ${sha}. Look at that commit first.`);
  db.update("action_tags", { host, repository, tag: found.tag }, { sha, movedTo: null, isTold: false });
}
