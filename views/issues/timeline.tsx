import type { VNode } from "preact";
import type { IssueSummary, NoteSummary } from "../../src/operations/issues/shapes.ts";
import { FoldedForm } from "../components/folded-form.tsx";
import { Field, Submit, TextArea } from "../components/form.tsx";
import { When } from "../components/time.tsx";
import { splitAtReferences } from "../markdown/references.ts";
import { Comment, Remark } from "./comment.tsx";
import type { Conversation, Discussion } from "./discussion.ts";
import { Reactions } from "./reactions.tsx";

export type Moment = { time: string; view: VNode };

type TimelineProps = {
  scene: Discussion;
  issue: IssueSummary;
  conversation: Conversation;
  /** What a pull request has besides: its reviews and threads. */
  moments?: Moment[];
};

export function Timeline({ scene, issue, conversation, moments = [] }: TimelineProps): VNode {
  const { comments, notes, reactions } = conversation;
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
  const inOrder = [...commented, ...moments, ...noted].sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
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
              <TextArea label="Description" name="body" value={issue.body} rows={8} />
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
  const words = splitAtReferences(note.body, scene.header.path).map((part, index) =>
    typeof part === "string" ? (
      part
    ) : (
      <a key={index} class={part.className} href={part.href}>
        {part.text}
      </a>
    ),
  );
  return (
    <div class="timeline-note">
      <span class="title">{note.author}</span> <span>{words}</span> · <When time={note.created_at} />
    </div>
  );
}
