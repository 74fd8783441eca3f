import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import {
  type ChangedFile,
  type FileDiff,
  LARGEST_PAGE_BYTES,
  LARGEST_PATCH_BYTES,
  MOST_PATCH_LINES,
} from "../../src/git/diff.ts";
import { useAddress } from "../components/blocks.tsx";
import { fileAnchor } from "./anchors.ts";
import { WHOLE_FILE } from "./gap.tsx";
import { Images, isImage } from "./images.tsx";
import { Lines, type LinesProps } from "./lines.tsx";

type FileProps = LinesProps & { isGenerated: boolean };

export function FileCard(props: FileProps): VNode {
  const { file, hooks, isGenerated } = props;
  const { before, after } = file;
  const remarks = [hooks.underHeader?.(file)].flat().filter(Boolean);
  return (
    <div class="diff-file" id={fileAnchor(file.path)} data-path={file.path}>
      <details class="card" open={!hooks.isViewed?.(file) || hooks.isWanted?.(file)}>
        <summary>
          <code class="grow">{fileLabel(file)}</code>
          {file.status !== "modified" && <span class="badge">{file.status}</span>}
          {isGenerated && <span class="badge">generated</span>}
          {before && after && before.mode !== after.mode && (
            <span class="badge">
              mode {before.mode} → {after.mode}
            </span>
          )}
          <LineCounts {...file} />
        </summary>
        {remarks.length > 0 && (
          <div class="remarks stack" data-key="remarks">
            {remarks}
          </div>
        )}
        {isImage(file) && <Images file={file} />}
        <Body {...props} />
      </details>
      <div class="file-tools">
        {hooks.inHeader?.(file)}
        <FileMenu {...props} />
      </div>
    </div>
  );
}

function Body(props: FileProps): VNode | null {
  const { file, hooks, choices, isGenerated } = props;
  const addressWith = useAddress();
  if (file.hunks.length === 0) {
    return isImage(file) && file.isBinary ? null : <p class="omission">{whyNoLines(file, choices.ignoresSpace)}</p>;
  }
  if (!isGenerated || choices.isUnfolded(file.path) || hooks.hasRemarks?.(file)) return <Lines {...props} />;
  return (
    <p class="omission">
      A program wrote this file.{" "}
      <a href={`${addressWith({ show: choices.showing(file.path) })}#${fileAnchor(file.path)}`} data-in-place>
        Show its changes
      </a>
    </p>
  );
}

function FileMenu({ file, hooks, choices }: FileProps): VNode | null {
  const addressWith = useAddress();
  const address = hooks.fileAddress?.(file);
  const commentAddress = hooks.fileCommentAddress?.(file);
  const hasMore = file.before && file.after && !file.omitted && !file.isBinary;
  if (!address && !commentAddress && !hasMore) return null;
  return (
    <details class="popover from-right file-menu">
      <summary aria-label={`More for ${file.path}`}>⋯</summary>
      <div class="card">
        {commentAddress && (
          <a href={commentAddress} data-in-place="new-thread">
            Comment on the file
          </a>
        )}
        {hasMore && (
          <a
            href={`${addressWith({ show: choices.showing(file.path, WHOLE_FILE) })}#${fileAnchor(file.path)}`}
            data-in-place
          >
            Show all of its lines
          </a>
        )}
        {address && <a href={address}>View the file</a>}
      </div>
    </details>
  );
}

function fileLabel({ status, oldPath, path }: ChangedFile): string {
  return status === "renamed" ? `${oldPath} → ${path}` : path;
}

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }): VNode {
  return (
    <span class="line-counts">
      <ins>+{additions}</ins> <del>−{deletions}</del>
    </span>
  );
}

function whyNoLines({ omitted, before, after }: FileDiff, ignoresSpace: boolean): string {
  if (omitted === "binary") return "The file is binary, or too large to compare.";
  if (omitted === "submodule") {
    return `Submodule: ${before?.sha.slice(0, 10) ?? "none"} → ${after?.sha.slice(0, 10) ?? "none"}`;
  }
  if (omitted === "large") {
    const limits = `${count(MOST_PATCH_LINES, "line")} or ${LARGEST_PATCH_BYTES / 1024} KiB`;
    return `The change is over ${limits}, or takes the page over ${LARGEST_PAGE_BYTES / 1024 / 1024} MiB. Fetch the commit to see it.`;
  }
  if (ignoresSpace && before && after && before.sha !== after.sha) return "Only white space changed.";
  return before && after ? "The contents are the same." : "The file is empty.";
}
