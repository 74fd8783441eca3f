// Who has reviewed a pull request, and who is being waited for.
import type { VNode } from "preact";
import { Avatar } from "../components/avatar.tsx";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Field, Submit } from "../components/form.tsx";
import { type PullView, pullPath } from "../issues/discussion.ts";
import { SideSection } from "../issues/sidebar.tsx";
import { Verdict } from "./review.tsx";

export function Reviewers({ scene }: { scene: PullView }): VNode {
  const { verdicts, head_sha, state, requested_reviewers: requested } = scene.pull;
  const isOpen = state === "open";
  return (
    <SideSection title="Reviewers">
      {verdicts.map((review) => (
        <div key={review.id} class="actions" data-key={`verdict ${review.author}`}>
          <a href={`#review-${review.id}`}>
            <Avatar name={review.author} />
            {review.author}
          </a>
          <Verdict review={review} />
          {review.sha !== head_sha && <small>before the last push</small>}
          {isOpen && scene.canSteer && !requested.includes(review.author) && (
            <ActionButton name="ask-again" values={{ add: review.author }}>
              Ask again
            </ActionButton>
          )}
        </div>
      ))}
      {requested.map((name) => (
        <div key={name} class="actions" data-key={`asked ${name}`}>
          <span>
            <Avatar name={name} />
            {name}
          </span>
          <span class="badge warning">{isOpen ? "waiting" : "did not review"}</span>
          {isOpen && scene.canManage && (
            <ActionButton name="withdraw-request" values={{ remove: name }}>
              Withdraw
            </ActionButton>
          )}
        </div>
      ))}
      {verdicts.length + requested.length === 0 && <span class="muted">Nobody yet</span>}
      {isOpen && scene.canManage && (
        <FoldedForm summary="Ask for a review" name="ask">
          <Field
            label="People or teams"
            name="add"
            suggests="reviewers"
            takesSeveral
            required
            hint="With commas between. A team is organisation/team."
          />
          <Submit>Ask</Submit>
        </FoldedForm>
      )}
      {scene.canTakePart && isOpen && (
        <small>
          <a href={`${pullPath(scene)}/files`}>Review the changes</a>
        </small>
      )}
    </SideSection>
  );
}
