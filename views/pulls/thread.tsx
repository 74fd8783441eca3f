import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { ThreadSummary } from "../../src/operations/issues/shapes.ts";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Submit, TextArea, useRefusedForm } from "../components/form.tsx";
import { Comment } from "../issues/comment.tsx";
import { type PullView, pullPath } from "../issues/discussion.ts";
import { diffAddress } from "./placement.ts";

type ThreadProps = {
  scene: PullView;
  thread: ThreadSummary;
  /** Otherwise it brings along the lines that it was written on. */
  isUnderItsLine?: boolean;
};

export function Thread({ scene, thread, isUnderItsLine }: ThreadProps): VNode {
  const { id, path, line, comments, resolved_by } = thread;
  const values = { thread: id };
  const wasRefused = useRefusedForm("reply", values) !== undefined;
  return (
    <details class="card thread" id={`thread-${id}`} open={!resolved_by || wasRefused}>
      <summary>
        <span class="grow">
          {isUnderItsLine ? (
            count(comments.length, "comment")
          ) : (
            <code>{`${path}:${line ?? thread.original_line}`}</code>
          )}
        </span>
        {line === null && <span class="badge warning">outdated</span>}
        {resolved_by && <span class="badge success">resolved by {resolved_by}</span>}
        {!isUnderItsLine && line !== null && (
          <a href={diffAddress(`${pullPath(scene)}/files`, path, `thread-${id}`)}>View in the diff</a>
        )}
      </summary>
      {!isUnderItsLine && <Excerpt thread={thread} />}
      {comments.map((comment) => (
        <Comment key={comment.id} scene={scene} comment={comment} />
      ))}
      {scene.canTakePart && (
        <footer class="tools">
          <FoldedForm summary="Reply" name="reply" values={values}>
            <TextArea label="Your reply" name="body" required />
            <Submit>Send the reply</Submit>
          </FoldedForm>
          {scene.canSteer && (
            <ActionButton name="resolve" values={{ ...values, resolved: String(!resolved_by) }}>
              {resolved_by ? "Unresolve" : "Resolve"}
            </ActionButton>
          )}
        </footer>
      )}
    </details>
  );
}

function Excerpt({ thread: { excerpt, original_line } }: { thread: ThreadSummary }): VNode {
  const lines = excerpt.split("\n");
  const first = original_line - lines.length + 1;
  return (
    <table class="source">
      <colgroup>
        <col class="number" />
        <col />
      </colgroup>
      <tbody>
        {lines.map((text, index) => (
          <tr key={first + index} class={first + index === original_line ? "discussed" : undefined}>
            <td class="number muted">{first + index}</td>
            <td class="text">{text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
