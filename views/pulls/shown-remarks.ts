// Which threads and pending comments belong in the diff that is shown, and at which of its lines.
import type { Side } from "../../src/git/hunks.ts";
import type { AnchorSummary, PendingSummary, ThreadSummary } from "../../src/operations/pulls/thread-shapes.ts";
import type { PullView, ReviewView } from "../issues/discussion.ts";
import type { Compared } from "./versions.tsx";

/** Its line is null if it is about the whole file, or outdated. */
export type ShownRemark = Pick<AnchorSummary, "path" | "side" | "subject" | "line" | "lines"> & {
  thread?: ThreadSummary;
  pending?: PendingSummary;
};

/** Lines are counted in the latest head, and on the old side in the base. Other versions and commits count them differently. */
export function isCountedAsLatest({ pull }: PullView, { head_sha, from, commit }: Compared, side: Side): boolean {
  return head_sha === pull.head_sha && (side === "RIGHT" || !(from || commit));
}

export function shownRemarks(scene: ReviewView, compared: Compared): ShownRemark[] {
  const locate = (anchor: AnchorSummary): ShownRemark[] => {
    const { side, subject, lines } = anchor;
    const at = (path: string, line: number | null): ShownRemark[] => {
      return [{ path, side, subject, lines, line: subject === "file" ? null : line }];
    };
    if (isCountedAsLatest(scene, compared, side)) return at(anchor.path, anchor.line);
    const wasWrittenHere = side === "RIGHT" && anchor.original_sha === compared.head_sha;
    return wasWrittenHere ? at(anchor.original_path, anchor.original_line) : [];
  };
  const starting = scene.pending.filter(({ thread }) => !thread);
  return [
    ...scene.threads.flatMap((thread) => locate(thread).map((place) => ({ ...place, thread }))),
    ...starting.flatMap((pending) => locate(pending).map((place) => ({ ...place, pending }))),
  ];
}
