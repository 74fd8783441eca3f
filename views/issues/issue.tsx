import type { ComponentChildren, VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { IssueSummary, LabelSummary } from "../../src/operations/issues/shapes.ts";
import { RepositoryLayout } from "../components/layout.tsx";
import { ChangeButton, CommentForm } from "./comment.tsx";
import type { Conversation, Discussion } from "./discussion.ts";
import { StatusBadge } from "./marks.tsx";
import { Triage } from "./sidebar.tsx";
import { Timeline } from "./timeline.tsx";

export function IssueHeading({ issue, children }: { issue: IssueSummary; children: ComponentChildren }): VNode {
  return (
    <header class="issue-heading">
      <h1>
        {issue.title} <span class="muted">#{issue.number}</span>
      </h1>
      <div class="meta">
        <StatusBadge of={issue} />
        {children}
      </div>
    </header>
  );
}

type IssueProps = { scene: Discussion; issue: IssueSummary; conversation: Conversation; labels: LabelSummary[] };

export function IssuePage({ scene, issue, conversation, labels }: IssueProps): VNode {
  return (
    <RepositoryLayout header={scene.header} tab="Issues" title={`${issue.title} #${issue.number}`} isLive>
      <IssueHeading issue={issue}>
        <span>
          Opened by {issue.author}, with {count(issue.comments, "comment")}
        </span>
      </IssueHeading>
      <div class="discussion">
        <div class="stack">
          <Timeline scene={scene} issue={issue} conversation={conversation} />
          <CommentForm scene={scene}>
            {issue.state === "open" ? (
              <>
                <ChangeButton change="close">Close</ChangeButton>
                <ChangeButton change="drop">Close as not planned</ChangeButton>
              </>
            ) : (
              <ChangeButton change="reopen">Reopen</ChangeButton>
            )}
          </CommentForm>
        </div>
        <aside>
          <Triage scene={scene} issue={issue} labels={labels} />
        </aside>
      </div>
    </RepositoryLayout>
  );
}
