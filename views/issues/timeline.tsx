import type { VNode } from "preact";
import type { ReferenceSummary } from "../../src/operations/issues/reference-shapes.ts";
import type { IssueSummary, NoteSummary } from "../../src/operations/issues/shapes.ts";
import { FoldedForm } from "../components/folded-form.tsx";
import { Field, Submit } from "../components/form.tsx";
import { MarkdownArea } from "../components/markdown-area.tsx";
import { When } from "../components/time.tsx";
import { LinkedText } from "../markdown/linked-text.tsx";
import { Comment, Remark } from "./comment.tsx";
import type { Conversation, Discussion } from "./discussion.ts";
import { IconOfStatus } from "./marks.tsx";
import { Reactions } from "./reactions.tsx";

type Moment = { time: string; view: VNode };

type TimelineProps = {
  scene: Discussion;
  issue: IssueSummary;
  conversation: Conversation;
  /** What a pull request has besides: its reviews and threads. */
  moments?: Moment[];
};

export function Timeline({ scene, issue, conversation, moments = [] }: TimelineProps): VNode {
  const { comments, notes, references, reactions } = conversation;
  const commented = comments.map((comment) => ({
    time: comment.created_at,
    view: (
      <div class="card">
        <Comment scene={scene} comment={comment} />
        <Reactions all={reactions} to={comment.id} />
      </div>
    ),
  }));
  const noted = notes.map((note) => ({ time: note.created_at, view: <Note scene={scene} note={note} /> }));
  const mentioned = references.map((each) => ({ time: each.created_at, view: <Reference reference={each} /> }));
  const inOrder = [...commented, ...moments, ...noted, ...mentioned].sort(
    (a, b) => Date.parse(a.time) - Date.parse(b.time),
  );
  return (
    <div class="timeline">
      <Description scene={scene} issue={issue} conversation={conversation} />
      {inOrder.map(({ view }) => view)}
    </div>
  );
}

function Description({ scene, issue, conversation }: TimelineProps): VNode {
  return (
    <div class="card">
      <Remark scene={scene} anchor="description" of={issue} caption={<span>opened this</span>}>
        {!issue.body && <p class="muted">No description.</p>}
        {scene.canSteer && (
          <div class="tools">
            <FoldedForm summary="Edit" name="edit" saved={{ title: issue.title, body: issue.body }}>
              <Field label="Title" name="title" value={issue.title} required />
              <MarkdownArea label="Description" name="body" value={issue.body} rows={8} />
              <Submit>Save</Submit>
            </FoldedForm>
          </div>
        )}
      </Remark>
      <Reactions all={conversation.reactions} to={null} />
    </div>
  );
}

function Note({ scene, note }: { scene: Discussion; note: NoteSummary }): VNode {
  return (
    <div class="timeline-note">
      <span class="title">{note.author}</span>{" "}
      <span>
        <LinkedText text={note.body} repositoryPath={scene.header.path} />
      </span>{" "}
      · <When time={note.created_at} />
    </div>
  );
}

const SOURCES = { commit: "a commit", issue: "an issue", pull: "a pull request" };

function Reference({ reference }: { reference: ReferenceSummary }): VNode {
  const { kind, name, title, status, url, author } = reference;
  return (
    <div class="timeline-note">
      <span class="title">{author}</span> mentioned this in {SOURCES[kind]} · <When time={reference.created_at} />
      <div class="reference">
        {kind !== "commit" && status && <IconOfStatus kind={kind} status={status} />}
        <a class="title" href={new URL(url).pathname}>
          {title} <span class="muted">{name}</span>
        </a>
      </div>
    </div>
  );
}
