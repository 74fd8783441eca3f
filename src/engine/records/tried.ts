// A tried run is of somebody's working tree. Its ref says so, and that is sealed with the run.
import { TRIES } from "../../git/refs.ts";

/** For a query of `runs`. */
export const IS_NOT_TRIED = `ref NOT GLOB '${TRIES}*'`;

export function isTried({ ref }: { ref: string }): boolean {
  return ref.startsWith(TRIES);
}

/** By id, since a name can pass to somebody else, and the ref's caches would go with it. */
export function triedRef(accountId: number, branch: string): string {
  return `${TRIES}${accountId}/${branch}`;
}
