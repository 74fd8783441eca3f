// The comments of the viewer's own review, before it is sent.
import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { PendingSummary } from "../../src/operations/pulls/thread-shapes.ts";
import { DeleteCommentForm, FoldedForm } from "../components/folded-form.tsx";
import { ActionButton } from "../components/form.tsx";
import { MarkdownArea } from "../components/markdown-area.tsx";
import type { ReviewView } from "../issues/discussion.ts";
import { AnchorLabel, Excerpt } from "./anchor.tsx";
import { ReviewForm } from "./review.tsx";
import { SuggestingText } from "./suggested-change.tsx";

type PendingProps = { scene: ReviewView; pending: PendingSummary };

export function PendingComment({ scene, pending }: PendingProps): VNode {
  const values = { pending: pending.id };
  return (
    <article class="remark" id={`pending-${pending.id}`}>
      <header class="meta">
        <span class="badge warning">pending</span>
        <span>Only you see this until you send your review</span>
      </header>
      <SuggestingText text={pending.body} anchor={pending} />
      {scene.canTakePart && (
        <div class="tools">
          <FoldedForm summary="Edit" name="edit-pending" values={values} saved={{ body: pending.body }}>
            <MarkdownArea label="Comment" name="body" value={pending.body} rows={5} required />
            <div>
              <button type="submit">Save the comment</button>
            </div>
          </FoldedForm>
          <DeleteCommentForm name="delete-pending" values={values} />
        </div>
      )}
    </article>
  );
}

export function PendingThread({ scene, pending, isUnderItsLine }: PendingProps & { isUnderItsLine?: boolean }): VNode {
  return (
    <details class="card thread" data-key={`pending ${pending.id}`} open>
      <summary>
        <span class="grow">
          <AnchorLabel anchor={pending} isUnderItsLine={isUnderItsLine} />
        </span>
        {pending.line === null && <span class="badge warning">outdated</span>}
      </summary>
      {!isUnderItsLine && <Excerpt anchor={pending} />}
      <PendingComment scene={scene} pending={pending} />
    </details>
  );
}

/** Replies are not repeated here, since their threads are on the same page. */
export function PendingReview({ scene }: { scene: ReviewView }): VNode | null {
  if (scene.pending.length === 0 || !scene.canTakePart) return null;
  const size = count(scene.pending.length, "comment");
  return (
    <section class="card" id="pending-review">
      <header>
        <h2>Your review has {size}, and is not sent yet</h2>
        <ActionButton name="discard-review" tone="danger" confirm={`Discard your pending review, with its ${size}?`}>
          Discard it
        </ActionButton>
      </header>
      <div class="stack padded">
        {scene.pending.map(
          (pending) => !pending.thread && <PendingThread key={pending.id} scene={scene} pending={pending} />,
        )}
        <ReviewForm scene={scene} class="stack" />
      </div>
    </section>
  );
}
