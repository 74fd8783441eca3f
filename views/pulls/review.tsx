import type { VNode } from "preact";
import type { ReviewSummary } from "../../src/operations/issues/shapes.ts";
import { FoldedForm } from "../components/folded-form.tsx";
import { Field, Form, TextArea, useRefusedForm } from "../components/form.tsx";
import { Remark } from "../issues/comment.tsx";
import type { PullView } from "../issues/discussion.ts";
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

export function ReviewMenu({ scene: { pull } }: { scene: PullView }): VNode {
  const canJudge = pull.state === "open" && useViewer().user?.name !== pull.author;
  return (
    <details class="popover from-right review-menu" open={useRefusedForm("review") !== undefined}>
      <summary class="button primary">Review</summary>
      <Form name="review" class="card">
        {/* Not one of the form's values, so that the text is kept when a push has made it stale. */}
        <input type="hidden" name="sha" value={pull.head_sha} />
        <input type="hidden" name="base" value={pull.base} />
        <TextArea label={`Your review of ${shortRef(pull.head_sha)}`} name="body" rows={5} />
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
          <button type="submit" name="verdict" value="commented">
            Only comment
          </button>
        </div>
      </Form>
    </details>
  );
}
