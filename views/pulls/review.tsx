import type { ComponentChildren, VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { ReviewSummary } from "../../src/operations/issues/shapes.ts";
import { FoldedForm } from "../components/folded-form.tsx";
import { Field, Form, useRefusedForm } from "../components/form.tsx";
import { MarkdownArea } from "../components/markdown-area.tsx";
import { Remark } from "../issues/comment.tsx";
import { type PullView, pullPath, type ReviewView } from "../issues/discussion.ts";
import { shortRef } from "../repositories/links.ts";
import { useViewer } from "../viewer.ts";

const VERDICTS = {
  approved: { words: "approved", tone: "success" },
  changes_requested: { words: "requested changes", tone: "error" },
  commented: { words: "reviewed", tone: "" },
};

export function Verdict({ review }: { review: ReviewSummary }): VNode {
  const { words, tone } = VERDICTS[review.verdict];
  return review.dismissed ? (
    <span class="badge">{words}, dismissed</span>
  ) : (
    <span class={`badge ${tone}`}>{words}</span>
  );
}

export function Review({ scene, review }: { scene: PullView; review: ReviewSummary }): VNode {
  const isBinding = scene.pull.state === "open" && scene.pull.verdicts.some(({ id }) => id === review.id);
  const caption = (
    <>
      <Verdict review={review} />
      <code>{shortRef(review.sha)}</code>
    </>
  );
  return (
    <div class="card">
      <Remark scene={scene} anchor={`review-${review.id}`} of={review} caption={caption}>
        {isBinding && scene.canManage && (
          <div class="tools">
            <FoldedForm summary="Dismiss" name="dismiss" values={{ review: review.id }}>
              <Field label="Reason" name="reason" required />
              <div>
                <button type="submit" class="danger">
                  Dismiss the review
                </button>
              </div>
            </FoldedForm>
          </div>
        )}
      </Remark>
    </div>
  );
}

export function ReviewMenu({ scene }: { scene: ReviewView }): VNode {
  const { length } = scene.pending;
  return (
    <details class="popover from-right review-menu" open={useRefusedForm("review") !== undefined}>
      <summary class="button primary">{length > 0 ? `Finish your review (${length})` : "Review"}</summary>
      <ReviewForm scene={scene} class="card">
        {length > 0 && (
          <p class="muted">
            It goes with <a href={`${pullPath(scene)}#pending-review`}>your {count(length, "pending comment")}</a>.
          </p>
        )}
      </ReviewForm>
    </details>
  );
}

type ReviewFormProps = { scene: PullView; class: string; children?: ComponentChildren };

export function ReviewForm({ scene: { pull }, children, ...form }: ReviewFormProps): VNode {
  const canJudge = useViewer().user?.name !== pull.author && pull.state === "open";
  return (
    <Form name="review" {...form}>
      {/* Not one of the form's values, so that the text is kept when a push has made it stale. */}
      <input type="hidden" name="sha" value={pull.head_sha} />
      <input type="hidden" name="base" value={pull.base} />
      <input type="hidden" name="pending" value="true" />
      <MarkdownArea label={`Your review of ${shortRef(pull.head_sha)}`} name="body" rows={5} />
      {children}
      <div class="actions">
        {canJudge && (
          <>
            <button type="submit" name="verdict" value="approved" class="primary">
              Approve
            </button>
            <button type="submit" name="verdict" value="changes_requested" class="danger">
              Request changes
            </button>
          </>
        )}
        <button type="submit" name="verdict" value="commented" data-on-enter>
          Only comment
        </button>
      </div>
    </Form>
  );
}
