import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { findFiles } from "../../src/operations/repositories/code-search.ts";
import { Empty } from "../components/blocks.tsx";
import { Field } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { placeAddress, shortRef } from "./links.ts";

type FinderProps = { header: RepositoryHeader; q: string; found: OutputOf<typeof findFiles> };

export function FinderPage({ header, q, found: { ref, paths, total, truncated } }: FinderProps): VNode {
  const shown = total > paths.length ? `The first ${paths.length} of ` : "";
  return (
    <RepositoryLayout header={header} tab="Code" title="Go to file">
      <div class="actions">
        <h1>Go to file</h1>
        <a class="ref" href={placeAddress(header, "tree", { ref })}>
          {shortRef(ref)}
        </a>
      </div>
      <form
        id="file-finder"
        class="filters"
        method="get"
        action={placeAddress(header, "find", { ref })}
        aria-label="Go to file"
      >
        <Field label="Letters of its path, in order" name="q" value={q} autocomplete="off" autofocus />
        <button type="submit">Find</button>
      </form>
      <p id="found-count" class="muted" role="status">
        {shown + count(total, "file")}
      </p>
      <div id="found-files" class="stack">
        {truncated && <p class="notice">This commit has too many files, so the last of them are left out.</p>}
        {paths.length > 0 ? (
          <ol class="card rows compact">
            {paths.map((path) => (
              <li key={path}>
                <a class="grow" href={placeAddress(header, "blob", { ref, path })}>
                  <span class="muted">{path.slice(0, path.lastIndexOf("/") + 1)}</span>
                  <span class="title">{path.slice(path.lastIndexOf("/") + 1)}</span>
                </a>
              </li>
            ))}
          </ol>
        ) : (
          <Empty title="No file matches">
            <p>
              Try fewer letters, or{" "}
              <a href={`${header.path}/search?${new URLSearchParams({ q, ref })}`}>search inside the files</a>.
            </p>
          </Empty>
        )}
      </div>
    </RepositoryLayout>
  );
}
