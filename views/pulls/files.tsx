// A pull request's diff, with its annotations, findings, fixes and threads.

import type { VNode } from "preact";
import type { DiffPage } from "../../src/git/diff-page.ts";
import { useAddress } from "../components/blocks.tsx";
import { Form } from "../components/form.tsx";
import { coverageHooks } from "../coverage/marks.tsx";
import { CoverageBar, type DiffCoverage } from "../coverage/summary.tsx";
import type { DiffHooks, DiffPosition } from "../diff/hooks.ts";
import type { ReviewView } from "../issues/discussion.ts";
import { linkFilesAt } from "../repositories/commit.tsx";
import { useViewer } from "../viewer.ts";
import { AnnotatedDiff } from "./annotated-diff.tsx";
import { type ChosenLines, NewThread } from "./new-thread.tsx";
import { PendingThread } from "./pending.tsx";
import { Placement } from "./placement.ts";
import { PullLayout } from "./pull-layout.tsx";
import { ReviewMenu } from "./review.tsx";
import { isCountedAsLatest, type ShownRemark } from "./shown-remarks.ts";
import { SuggestionBatch } from "./suggested-change.tsx";
import { Thread } from "./thread.tsx";
import { drawToolRemarks } from "./tool-remarks.tsx";
import { CommitPicker, type Compared, RebaseNote, VersionPicker } from "./versions.tsx";

type FilesProps = {
  scene: ReviewView;
  diff: DiffPage;
  compared: Compared;
  remarks: ShownRemark[];
  coverage: DiffCoverage;
  /** What the viewer has chosen to comment on. */
  chosen?: ChosenLines;
};

export function FilesPage(props: FilesProps): VNode {
  const { scene, diff, compared, coverage } = props;
  const { header, pull, checks } = scene;
  const { address } = useViewer();
  const reviewing = { ...useRemarkHooks(props), ...viewedHooks(scene, compared, address) };
  const { overview, hooks } = drawToolRemarks(scene, compared, diff, reviewing);
  return (
    <PullLayout scene={scene} tab="/files">
      {/* Annotations arrive as they are made, but the code does not change under its reviewer. */}
      <div class="stack" data-pinned={`${pull.head_sha} ${pull.base}`}>
        <div class="diff-pickers">
          <CommitPicker scene={scene} compared={compared} />
          <VersionPicker scene={scene} compared={compared} />
        </div>
        <RebaseNote compared={compared} />
        {compared.head_sha === pull.head_sha && <CoverageBar {...coverage} />}
        {overview}
        <AnnotatedDiff
          header={header}
          sha={pull.head_sha}
          diff={diff}
          annotations={scene.annotations.filter(({ side }) => isCountedAsLatest(scene, compared, side))}
          checks={checks.checks}
          hooks={{
            ...linkFilesAt(header, compared.head_sha),
            ...coverageHooks(coverage.files),
            ...hooks,
            inToolbar: scene.canTakePart && <ReviewMenu scene={scene} />,
          }}
        />
        <SuggestionBatch scene={scene} />
      </div>
    </PullLayout>
  );
}

function useRemarkHooks({ scene, diff, compared, remarks, chosen }: FilesProps): DiffHooks {
  const addressWith = useAddress();
  const placement = new Placement(diff, remarks);
  // The old side can be commented on only where it is the base.
  const isOpenToComments = ({ side }: Pick<DiffPosition, "side">): boolean => {
    return scene.canTakePart && (side === "RIGHT" || isCountedAsLatest(scene, compared, side));
  };
  const form = chosen && isOpenToComments(chosen) && (
    <NewThread scene={scene} chosen={chosen} sha={compared.head_sha} />
  );
  const draw = (isUnderItsLine: boolean, { thread, pending }: ShownRemark): VNode | undefined => {
    if (thread) return <Thread scene={scene} thread={thread} isUnderItsLine={isUnderItsLine} />;
    return pending && <PendingThread scene={scene} pending={pending} isUnderItsLine={isUnderItsLine} />;
  };
  const ranges = [
    ...remarks.filter(({ lines, thread }) => lines > 1 && !thread?.resolved_by),
    ...(chosen ? [chosen] : []),
  ];
  const rangesByPath = Map.groupBy(ranges, ({ path }) => path);
  const addressFor = (choice: Partial<DiffPosition>): string => {
    return `${addressWith({ line: undefined, start: undefined, page: undefined, ...choice })}#new-thread`;
  };

  return {
    underHeader: (file) => [
      ...placement.beside(file).map((remark) => draw(remark.subject === "file", remark)),
      file.path === chosen?.path && !chosen.line && form,
    ],
    underLine: (place) => [
      ...placement.under(place).map((remark) => draw(true, remark)),
      place.path === chosen?.path && place.side === chosen.side && place.line === chosen.line && form,
    ],
    isDiscussed: (place) => rangesByPath.get(place.path)?.some((range) => covers(range, place)) ?? false,
    countThreads: ({ path }) => placement.byFile.get(path)?.filter(({ thread }) => !thread?.resolved_by).length ?? 0,
    hasRemarks: ({ path }) => placement.byFile.has(path) || path === chosen?.path,
    commentAddress: (place) => (isOpenToComments(place) ? addressFor(place) : undefined),
    fileCommentAddress: scene.canTakePart ? ({ path }) => addressFor({ path, side: "RIGHT" }) : undefined,
  };
}

function covers({ side, line: last, lines }: ChosenLines, place: DiffPosition): boolean {
  return side === place.side && last !== null && place.line <= last && place.line > last - lines;
}

function viewedHooks({ canTakePart }: ReviewView, compared: Compared, address: string): DiffHooks {
  // One commit shows only part of what happens to a file.
  if (!canTakePart || compared.commit) return {};
  const viewed = new Set(compared.viewed);
  const wanted = new URL(address, "http://localhost").searchParams.get("path");
  return {
    isViewed: ({ path }) => viewed.has(path),
    isWanted: ({ path }) => path === wanted,
    inHeader: ({ path }) => (
      <Form name="viewed" values={{ path }} class="viewed-toggle">
        <input type="hidden" name="sha" value={compared.head_sha} />
        <input type="hidden" name="viewed" value={String(!viewed.has(path))} />
        <button type="submit" aria-pressed={viewed.has(path)}>
          Viewed
        </button>
      </Form>
    ),
  };
}
