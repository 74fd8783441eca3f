import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import {
  type ChangedFile,
  type FileDiff,
  LARGEST_PAGE_BYTES,
  LARGEST_PATCH_BYTES,
  MOST_PATCH_LINES,
} from "../../src/git/diff.ts";
import { fileAnchor } from "./anchors.ts";
import { Lines, type LinesProps } from "./lines.tsx";

export function FileCard(props: LinesProps): VNode {
  const { file, hooks } = props;
  const { before, after } = file;
  const address = hooks.fileAddress?.(file);
  const remarks = [hooks.underHeader?.(file)].flat().filter(Boolean);
  return (
    <details class="card diff-file" id={fileAnchor(file.path)} data-path={file.path} open>
      <summary>
        <code class="grow">{fileLabel(file)}</code>
        {file.status !== "modified" && <span class="badge">{file.status}</span>}
        {before && after && before.mode !== after.mode && (
          <span class="badge">
            mode {before.mode} → {after.mode}
          </span>
        )}
        <LineCounts {...file} />
      </summary>
      {address && (
        <a class="view-file" href={address}>
          View file
        </a>
      )}
      {remarks.length > 0 && <div class="remarks stack">{remarks}</div>}
      {file.hunks.length > 0 ? <Lines {...props} /> : <p class="omission">{whyNoLines(file)}</p>}
    </details>
  );
}

export function fileLabel({ status, oldPath, path }: ChangedFile): string {
  return status === "renamed" ? `${oldPath} → ${path}` : path;
}

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }): VNode {
  return (
    <span class="line-counts">
      <ins>+{additions}</ins> <del>−{deletions}</del>
    </span>
  );
}

function whyNoLines({ omitted, before, after }: FileDiff): string {
  if (omitted === "binary") return "The file is binary, or too large to compare.";
  if (omitted === "submodule") {
    return `Submodule: ${before?.sha.slice(0, 10) ?? "none"} → ${after?.sha.slice(0, 10) ?? "none"}`;
  }
  if (omitted === "large") {
    const limits = `${count(MOST_PATCH_LINES, "line")} or ${LARGEST_PATCH_BYTES / 1024} KiB`;
    return `The change is over ${limits}, or takes the page over ${LARGEST_PAGE_BYTES / 1024 / 1024} MiB. Fetch the commit to see it.`;
  }
  return before && after ? "The contents are the same." : "The file is empty.";
}
