import type { VNode } from "preact";
import type { ThreadSummary } from "../../src/operations/pulls/thread-shapes.ts";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, useRefusedForm } from "../components/form.tsx";
import { MarkdownArea } from "../components/markdown-area.tsx";
import { Comment } from "../issues/comment.tsx";
import { pullPath, type ReviewView } from "../issues/discussion.ts";
import { AnchorLabel, Excerpt } from "./anchor.tsx";
import { PendingComment } from "./pending.tsx";
import { diffAddress } from "./placement.ts";
import { SuggestingText, SuggestionControls } from "./suggested-change.tsx";

type ThreadProps = {
  scene: ReviewView;
  thread: ThreadSummary;
  /** Otherwise it brings along the lines that it was written on. */
  isUnderItsLine?: boolean;
};

export function Thread({ scene, thread, isUnderItsLine }: ThreadProps): VNode {
  const { id, path, line, comments, resolved_by } = thread;
  const wasRefused = useRefusedForm("reply", { thread: id }) !== undefined;
  const pending = scene.pending.filter((reply) => reply.thread === id);
  return (
    <details class="card thread" id={`thread-${id}`} open={!resolved_by || wasRefused || pending.length > 0}>
      <summary>
        <span class="grow">
          <AnchorLabel anchor={thread} isUnderItsLine={isUnderItsLine} />
        </span>
        {line === null && <span class="badge warning">outdated</span>}
        {resolved_by && <span class="badge success">resolved by {resolved_by}</span>}
        {!isUnderItsLine && line !== null && (
          <a href={diffAddress(`${pullPath(scene)}/files`, path, `thread-${id}`)}>View in the diff</a>
        )}
      </summary>
      {!isUnderItsLine && <Excerpt anchor={thread} />}
      {comments.map((comment) => (
        <Comment key={comment.id} scene={scene} comment={comment}>
          <SuggestingText text={comment.body} anchor={thread}>
            <SuggestionControls scene={scene} thread={thread} comment={comment} />
          </SuggestingText>
        </Comment>
      ))}
      {pending.map((reply) => (
        <PendingComment key={reply.id} scene={scene} pending={reply} />
      ))}
      {scene.canTakePart && <ThreadTools scene={scene} thread={thread} />}
    </details>
  );
}

function ThreadTools({ scene, thread: { id, resolved_by } }: ThreadProps): VNode {
  const values = { thread: id };
  return (
    <footer class="tools" data-key="tools">
      <FoldedForm summary="Reply" name="reply" values={values}>
        <MarkdownArea label="Your reply" name="body" required />
        <div class="actions">
          <button type="submit" class="primary">
            Send the reply
          </button>
          <button type="submit" name="is_pending" value="true">
            {scene.pending.length > 0 ? "Add to my review" : "Start a review"}
          </button>
        </div>
      </FoldedForm>
      {scene.canSteer && (
        <ActionButton name="resolve" values={{ ...values, resolved: String(!resolved_by) }}>
          {resolved_by ? "Unresolve" : "Resolve"}
        </ActionButton>
      )}
    </footer>
  );
}
