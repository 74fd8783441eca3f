// Choosing what a pull request's diff shows: one commit, or what is between two of its versions.
import type { VNode } from "preact";
import { allOf, count, firstLine } from "../../src/common/words.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { showPullDiff } from "../../src/operations/pulls/diff.ts";
import type { listPullVersions } from "../../src/operations/pulls/versions.ts";
import type { CommitSummary } from "../../src/operations/repositories/history-shapes.ts";
import { Select } from "../components/form.tsx";
import { type PullView, pullPath } from "../issues/discussion.ts";
import { shortRef } from "../repositories/links.ts";
import { useViewer } from "../viewer.ts";

const MOST_VERSIONS_OFFERED = 200;
const MOST_CONFLICTS_NAMED = 10;

/** `from`, `to` and `commit` are what the address asks for. */
export type Compared = OutputOf<typeof listPullVersions> &
  Pick<OutputOf<typeof showPullDiff>, "head_sha" | "rebased" | "conflicts" | "viewed"> & {
    commits: CommitSummary[];
    from?: number;
    to?: number;
    commit?: string;
  };

type PickerProps = { scene: PullView; compared: Compared };

/** What the reader has chosen that holds for any diff. */
function useLayout(): [string, string][] {
  const query = new URL(useViewer().address, "http://localhost").searchParams;
  return [...query].filter(([name]) => name === "diff" || name === "w");
}

function useFilesAddress(scene: PullView): (choice?: Record<string, string>) => string {
  const layout = useLayout();
  return (choice = {}) => {
    const query = String(new URLSearchParams([...Object.entries(choice), ...layout]));
    return `${pullPath(scene)}/files${query && `?${query}`}`;
  };
}

export function CommitPicker({ scene, compared: { commits, commit, head_sha } }: PickerProps): VNode | null {
  const addressOf = useFilesAddress(scene);
  if (commits.length < 2 && !commit) return null;
  const place = commit ? commits.findIndex(({ sha }) => sha === head_sha) : -1;
  const [earlier, shown, later] = place < 0 ? [] : [commits[place - 1], commits[place], commits[place + 1]];
  return (
    <>
      <nav class="actions" aria-label="Commits">
        <details class="popover">
          <summary class="button">
            {shown ? `Commit ${place + 1} of ${commits.length}` : `All ${count(commits.length, "commit")}`}
          </summary>
          <div class="card">
            <a href={addressOf()}>All changes</a>
            {commits.map(({ sha, message }) => (
              <a
                key={sha}
                class="clip"
                href={addressOf({ commit: sha })}
                aria-current={sha === shown?.sha ? "true" : undefined}
              >
                <code class="muted">{shortRef(sha)}</code> {firstLine(message)}
              </a>
            ))}
          </div>
        </details>
        {earlier && (
          <a class="button" href={addressOf({ commit: earlier.sha })}>
            Previous commit
          </a>
        )}
        {later && (
          <a class="button" href={addressOf({ commit: later.sha })}>
            Next commit
          </a>
        )}
      </nav>
      {shown && <pre class="card commit-message">{shown.message.trim()}</pre>}
    </>
  );
}

export function VersionPicker({ scene, compared }: PickerProps): VNode | null {
  const { versions, reviewed, commit, from, to = versions.length } = compared;
  const addressOf = useFilesAddress(scene);
  const layout = useLayout();
  if (versions.length < 2 || commit) return null;
  const options = versions
    .filter(({ number }) => number > versions.length - MOST_VERSIONS_OFFERED || [from, to, reviewed].includes(number))
    .map(({ number, sha }) => {
      const note = number === reviewed ? ", which you reviewed" : "";
      return { value: String(number), label: `Version ${number} (${shortRef(sha)})${note}` };
    });
  const isSinceReview = from === reviewed && to === versions.length;
  return (
    <form class="filters versions" method="get" action={`${pullPath(scene)}/files`} aria-label="Compare two versions">
      {layout.map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      <Select
        label="From"
        name="from"
        value={String(from ?? "")}
        options={[{ value: "", label: "The base" }, ...options]}
      />
      <Select label="To" name="to" value={String(to)} options={options} />
      <button type="submit">Compare</button>
      {reviewed !== null && reviewed < versions.length && !isSinceReview && (
        <a class="button primary" href={addressOf({ from: String(reviewed) })}>
          Changes since your last review
        </a>
      )}
      {(from || to < versions.length) && (
        <a class="button" href={addressOf()}>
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
