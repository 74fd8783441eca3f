// A pull request's diff, with its findings and threads.
import type { VNode } from "preact";
import type { DiffPage } from "../../src/git/diff.ts";
import type { ThreadSummary } from "../../src/operations/issues/shapes.ts";
import { useAddress } from "../components/blocks.tsx";
import { Form, TextArea } from "../components/form.tsx";
import { lineAnchor } from "../diff/anchors.ts";
import type { DiffHooks, DiffPosition } from "../diff/hooks.ts";
import { type PullView, pullPath } from "../issues/discussion.ts";
import { linkFilesAt } from "../repositories/commit.tsx";
import { shortRef } from "../repositories/links.ts";
import { useViewer } from "../viewer.ts";
import { AnnotatedDiff } from "./annotated-diff.tsx";
import { Placement } from "./placement.ts";
import { PullLayout } from "./pull-layout.tsx";
import { ReviewMenu } from "./review.tsx";
import { Thread } from "./thread.tsx";
import { type Compared, RebaseNote, VersionPicker } from "./versions.tsx";

type FilesProps = {
  scene: PullView;
  diff: DiffPage;
  compared: Compared;
  threads: ThreadSummary[];
  /** The line on which the viewer has chosen to comment. */
  chosen: Partial<DiffPosition>;
};

export function FilesPage({ scene, diff, compared, threads, chosen }: FilesProps): VNode {
  const { header, pull, checks } = scene;
  // Lines are counted in the latest head, and on the old side in the base. Other versions count them differently.
  const isLatest = compared.head_sha === pull.head_sha;
  const isShown = ({ side }: Pick<DiffPosition, "side">): boolean => isLatest && (side === "RIGHT" || !compared.from);
  const canTakePart = scene.canTakePart && isLatest;
  const commentAddress = (place: DiffPosition): string | undefined => {
    return isShown(place) ? `${addressWith({ ...place, page: undefined })}#new-thread` : undefined;
  };
  const { address } = useViewer();
  const addressWith = useAddress();
  const placement = new Placement(diff, threads.filter(isShown));
  const isChosen = ({ path, side, line }: DiffPosition): boolean => {
    return canTakePart && isShown({ side }) && path === chosen.path && side === chosen.side && line === chosen.line;
  };
  const hooks: DiffHooks = {
    ...linkFilesAt(header, compared.head_sha),
    underHeader: (file) => placement.beside(file).map((each) => <Thread key={each.id} scene={scene} thread={each} />),
    underLine: (place) => [
      ...placement.under(place).map((each) => <Thread key={each.id} scene={scene} thread={each} isUnderItsLine />),
      isChosen(place) && <NewThread place={place} sha={pull.head_sha} />,
    ],
    commentAddress: canTakePart ? commentAddress : undefined,
  };

  return (
    <PullLayout scene={scene} tab="/files" isLive={checks.state === "running" || checks.state === "queued"}>
      {/* Findings arrive as they are made, but the code does not change under its reviewer. */}
      <div class="stack" data-pinned={pull.head_sha}>
        <p class="notice when-stale">
          This has been pushed to. <a href={address}>Load the new changes</a>
        </p>
        <VersionPicker compared={compared} address={`${pullPath(scene)}/files`} />
        <RebaseNote compared={compared} />
        <div class="heading">
          <span class="meta">
            Changes from {compared.from ? `version ${compared.from}` : "the base"} to {shortRef(compared.head_sha)}
            {canTakePart && ". Point at a line and choose + to comment on it."}
          </span>
          {canTakePart && <ReviewMenu scene={scene} />}
        </div>
        <AnnotatedDiff
          header={header}
          sha={pull.head_sha}
          diff={diff}
          findings={scene.findings.filter(isShown)}
          checks={checks.checks}
          hooks={hooks}
        />
      </div>
    </PullLayout>
  );
}

function NewThread({ place, sha }: { place: DiffPosition; sha: string }): VNode {
  const back = useAddress()({ side: undefined, line: undefined });
  return (
    <div class="card thread" id="new-thread">
      <Form name="start-thread" class="fields">
        {/* These are not the form's values, so that its draft follows when + is chosen on another line. */}
        {Object.entries({ ...place, sha }).map(([name, value]) => (
          <input key={name} type="hidden" name={name} value={value} />
        ))}
        <TextArea label={`Comment on line ${place.line}`} name="body" required />
        <div class="actions">
          <button type="submit" class="primary">
            Start a thread
          </button>
          <a href={`${back}#${lineAnchor(place.path, place.side, place.line)}`} data-discards-draft>
            Cancel
          </a>
        </div>
      </Form>
    </div>
  );
}
