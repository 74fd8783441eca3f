// A pull request's conversation and its commits.

import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { LabelSummary } from "../../src/operations/issues/shapes.ts";
import type { CommitSummary } from "../../src/operations/repositories/history-shapes.ts";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Field, Form, Submit } from "../components/form.tsx";
import { CoverageAside, type SummaryProps } from "../coverage/summary.tsx";
import { type Deployment, Previews } from "../environments/deployments.tsx";
import { ChangeButton, CommentForm } from "../issues/comment.tsx";
import { type Conversation, type PullView, pullPath, type ReviewView } from "../issues/discussion.ts";
import { SideSection, Triage } from "../issues/sidebar.tsx";
import { Timeline } from "../issues/timeline.tsx";
import { CommitList } from "../repositories/commits.tsx";
import { MergeBox } from "./merge-box.tsx";
import { PendingReview } from "./pending.tsx";
import { PullLayout } from "./pull-layout.tsx";
import { Review } from "./review.tsx";
import { Reviewers } from "./reviewers.tsx";
import { SuggestionBatch } from "./suggested-change.tsx";
import { Thread } from "./thread.tsx";

type PullProps = {
  scene: ReviewView;
  conversation: Conversation;
  labels: LabelSummary[];
  previews: Deployment[];
  coverage: SummaryProps;
};

export function PullPage({ scene, conversation, labels, previews, coverage }: PullProps): VNode {
  const { pull, reviews, threads } = scene;
  const moments = [
    ...reviews.map((review) => ({ time: review.created_at, view: <Review scene={scene} review={review} /> })),
    ...threads.map((thread) => ({ time: thread.created_at, view: <Thread scene={scene} thread={thread} /> })),
  ];
  const mayReopen = pull.state === "closed" && !pull.merged_at && !pull.has_deleted_fork;
  return (
    <PullLayout scene={scene} tab="">
      <div class="discussion">
        <div class="stack">
          <Timeline scene={scene} issue={pull} conversation={conversation} moments={moments} />
          <PendingReview scene={scene} />
          <SuggestionBatch scene={scene} />
          <MergeBox scene={scene} unresolved={threads.filter(({ resolved_by }) => !resolved_by).length} />
          <CommentForm scene={scene}>
            {pull.state === "open" && <ChangeButton change="close">Close</ChangeButton>}
            {mayReopen && !pull.has_deleted_base && <ChangeButton change="reopen">Reopen</ChangeButton>}
          </CommentForm>
        </div>
        <aside>
          <Reviewers scene={scene} />
          <Previews deployments={previews} />
          <CoverageAside {...coverage} />
          <Triage scene={scene} issue={pull} labels={labels} />
          {scene.canSteer && pull.state === "open" && <Proposal scene={scene} />}
          {scene.canSteer && mayReopen && pull.has_deleted_base && <ReopenElsewhere scene={scene} />}
        </aside>
      </div>
    </PullLayout>
  );
}

function ReopenElsewhere({ scene: { pull } }: { scene: PullView }): VNode {
  return (
    <SideSection title="Base branch">
      <span class="muted">{pull.base} has been deleted.</span>
      <Form name="propose" values={{ state: "open" }} class="fields">
        <Field label="Reopen it on" name="base" suggests="branches" required />
        <Submit>Reopen</Submit>
      </Form>
    </SideSection>
  );
}

function Proposal({ scene: { pull } }: { scene: PullView }): VNode {
  return (
    <SideSection title="Base branch">
      <code>{pull.base}</code>
      <FoldedForm summary="Change" name="retarget" saved={{ base: pull.base }}>
        <Field label="Branch" name="base" value={pull.base} suggests="branches" required />
        <Submit>Change the base</Submit>
      </FoldedForm>
      {!pull.draft && (
        <ActionButton name="propose" values={{ draft: "true" }}>
          Make it a draft
        </ActionButton>
      )}
    </SideSection>
  );
}

export function PullCommitsPage({ scene, commits }: { scene: PullView; commits: CommitSummary[] }): VNode {
  return (
    <PullLayout scene={scene} tab="/commits">
      {commits.length < scene.pull.commits && <p class="notice">The latest {count(commits.length, "commit")}.</p>}
      <CommitList header={scene.header} commits={commits} within={`${pullPath(scene)}/commits`} />
    </PullLayout>
  );
}
