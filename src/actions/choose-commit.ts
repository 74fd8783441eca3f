// Which commit a `uses:` gets: the lock file's, or an exact tag's first, or else what its ref means now.
import { Refusal, refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import type { Pin } from "../workflow/action-lock.ts";
import { findExactTag, isExactVersion, noteExactTags, reportMove } from "./exact-tags.ts";
import { type ActionUser, resolveLocal } from "./local.ts";
import type { ActionSource } from "./locate.ts";
import { isVouchedFor, notInRepository, VOUCHED, vouchFor } from "./locked.ts";
import { changeMirror, type Mirror, type Resolution, refreshMirror, resolveInMirror } from "./mirrors.ts";
import { commitHeld } from "./upstream.ts";

export async function commitOfRef(app: App, user: ActionUser, source: ActionSource, ref: string): Promise<Resolution> {
  if (source.kind === "local") return { sha: await resolveLocal(source, ref) };
  const current = await resolveInMirror(app, source, ref).catch(asValue);
  // The mirror may be in the middle of a fetch, or may not have been fetched into since the upgrade.
  if (isExactVersion(ref) && !findExactTag(app.db, source, ref)) await noteExactTags(app, source);
  const exact = findExactTag(app.db, source, ref);
  if (!exact || (!(current instanceof Refusal) && current.sha === exact.sha)) {
    if (current instanceof Refusal) throw current;
    return current;
  }

  reportMove(app, user.repository.id, exact);
  const { sha } = await resolveInMirror(app, source, exact.sha);
  const change = current instanceof Refusal ? "is gone from" : `has moved to ${current.sha} on`;
  const remedy = exact.movedTo ? ` An administrator can accept the move at ${app.url}/instance/actions` : "";
  return { sha, warning: `the tag ${change} ${source.host}, and this is where the instance first saw it.${remedy}` };
}

export async function commitOfPin(app: App, source: ActionSource, key: string, pin: Pin): Promise<Resolution> {
  const isThere =
    source.kind === "local" ? isVouchedFor(source.directory, pin.sha) : findInMirror(app, source, key, pin);
  if (!(await isThere)) refuse("forbidden", notInRepository(key, pin));
  return { sha: pin.sha, warning: "as locked" };
}

/** The host is asked only about a commit that the mirror cannot vouch for. */
async function findInMirror(app: App, mirror: Mirror, key: string, { sha }: Pin): Promise<boolean> {
  const isKnown = (): Promise<boolean> => isVouchedFor(mirror.directory, sha);
  if (!(await isKnown())) {
    const current = await resolveInMirror(app, mirror, key.slice(key.indexOf("@") + 1)).catch(asValue);
    if (!(await isKnown())) await refreshMirror(app, mirror);
    if (!(await isKnown())) {
      // The host may not have answered, and then nothing is known against the commit either.
      if (current instanceof Refusal) throw current;
      return false;
    }
  }
  if (!(await commitHeld(mirror.directory, VOUCHED + sha)))
    await changeMirror(app, mirror, () => vouchFor(mirror.directory, sha));
  return true;
}

function asValue(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}
