// Choosing which two versions of a pull request its diff is between.
import type { VNode } from "preact";
import { allOf } from "../../src/common/words.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { listPullVersions, showPullDiff } from "../../src/operations/pulls/versions.ts";
import { Select } from "../components/form.tsx";
import { shortRef } from "../repositories/links.ts";

const MOST_VERSIONS_OFFERED = 200;
const MOST_CONFLICTS_NAMED = 10;

/** `from` and `to` are the versions that the address asks for. */
export type Compared = OutputOf<typeof listPullVersions> &
  Pick<OutputOf<typeof showPullDiff>, "head_sha" | "rebased" | "conflicts"> & { from?: number; to?: number };

export function VersionPicker({ compared, address }: { compared: Compared; address: string }): VNode | null {
  const { versions, reviewed, from, to = versions.length } = compared;
  if (versions.length < 2) return null;
  const options = versions
    .filter(({ number }) => number > versions.length - MOST_VERSIONS_OFFERED || [from, to, reviewed].includes(number))
    .map(({ number, sha }) => {
      const note = number === reviewed ? ", which you reviewed" : "";
      return { value: String(number), label: `Version ${number} (${shortRef(sha)})${note}` };
    });
  const isSinceReview = from === reviewed && to === versions.length;
  return (
    <form class="filters versions" method="get" action={address} aria-label="Compare two versions">
      <Select
        label="From"
        name="from"
        value={String(from ?? "")}
        options={[{ value: "", label: "The base" }, ...options]}
      />
      <Select label="To" name="to" value={String(to)} options={options} />
      <button type="submit">Compare</button>
      {reviewed !== null && reviewed < versions.length && !isSinceReview && (
        <a class="button primary" href={`${address}?from=${reviewed}`}>
          Changes since your last review
        </a>
      )}
      {(from || to < versions.length) && (
        <a class="button" href={address}>
          All changes
        </a>
      )}
    </form>
  );
}

export function RebaseNote({ compared: { rebased, conflicts } }: { compared: Compared }): VNode | null {
  if (!rebased) return null;
  return (
    <p class="notice">
      The base moved between these versions. What it brought is left out, so this is only what the author changed.
      {conflicts.length > 0 &&
        ` They had conflicts to resolve in ${allOf(conflicts.slice(0, MOST_CONFLICTS_NAMED))}, which show as removed markers.`}
    </p>
  );
}
