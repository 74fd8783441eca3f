import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { type DiffPage, MOST_LISTED_FILES } from "../../src/git/diff.ts";
import { Empty, useAddress } from "../components/blocks.tsx";
import { useViewer } from "../viewer.ts";
import { fileAnchor } from "./anchors.ts";
import { FileCard, fileLabel, LineCounts } from "./file.tsx";
import type { DiffHooks } from "./hooks.ts";
import { createPainter } from "./syntax.ts";

/** A page of a diff. Its links set `page` and `diff` in the query, and it reads `diff=split` itself. */
export function Diff({ diff, hooks = {} }: { diff: DiffPage; hooks?: DiffHooks }): VNode {
  const addressWith = useAddress();
  const isSplit = /[?&]diff=split(&|$)/.test(useViewer().address);
  const paint = createPainter();
  if (diff.files.length === 0 && !diff.isCut) {
    return (
      <Empty title="No files changed">
        <p>Both sides have the same contents.</p>
      </Empty>
    );
  }
  return (
    <section class="diff stack" aria-label="Changes">
      <div class="diff-summary">
        <FileList diff={diff} />
        <nav class="segments" aria-label="Layout">
          <a href={addressWith({ diff: undefined })} aria-current={isSplit ? undefined : "true"}>
            Unified
          </a>
          <a href={addressWith({ diff: "split" })} aria-current={isSplit ? "true" : undefined}>
            Split
          </a>
        </nav>
      </div>
      {diff.isCut && (
        <p class="notice">
          More than {count(MOST_LISTED_FILES, "file")} changed, so not all are listed. Fetch the commit to see them.
        </p>
      )}
      <Pager diff={diff} />
      {diff.shown.map((file) => (
        <FileCard key={file.path} file={file} isSplit={isSplit} paint={paint} hooks={hooks} />
      ))}
      <Pager diff={diff} />
    </section>
  );
}

function usePageAddress(): (page: number) => string {
  const addressWith = useAddress();
  return (page) => addressWith({ page, path: undefined });
}

function FileList({ diff }: { diff: DiffPage }): VNode {
  const addressOf = usePageAddress();
  const total = (key: "additions" | "deletions"): number => diff.files.reduce((sum, file) => sum + file[key], 0);
  return (
    <details class="changed-files grow">
      <summary>
        {count(diff.files.length, "file")} changed{" "}
        <LineCounts additions={total("additions")} deletions={total("deletions")} />
      </summary>
      <ul class="card rows">
        {diff.pages.flatMap((files, index) => {
          const address = index + 1 === diff.page ? "" : addressOf(index + 1);
          return files.map((file) => (
            <li key={file.path}>
              <a class="grow" href={`${address}#${fileAnchor(file.path)}`}>
                {fileLabel(file)}
              </a>
              {file.status !== "modified" && <span class="badge">{file.status}</span>}
              <LineCounts {...file} />
            </li>
          ));
        })}
      </ul>
    </details>
  );
}

function Pager({ diff: { page, pages } }: { diff: DiffPage }): VNode | null {
  const addressOf = usePageAddress();
  if (pages.length < 2) return null;
  return (
    <nav class="actions" aria-label="Pages of files">
      <span class="muted grow">
        Page {page} of {pages.length}
      </span>
      {page > 1 && (
        <a class="button" rel="prev" href={addressOf(page - 1)}>
          Previous files
        </a>
      )}
      {page < pages.length && (
        <a class="button" rel="next" href={addressOf(page + 1)}>
          Next files
        </a>
      )}
    </nav>
  );
}
