import type { ComponentChildren, VNode } from "preact";
import { HIDING_REASONS } from "../../src/common/hiding-reasons.ts";
import type { CommentSummary } from "../../src/operations/issues/shapes.ts";
import { Avatar } from "../components/avatar.tsx";
import { DeleteCommentForm, FoldedForm } from "../components/folded-form.tsx";
import { Form, Select } from "../components/form.tsx";
import { MarkdownArea } from "../components/markdown-area.tsx";
import { When } from "../components/time.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { useSignInAddress, useViewer } from "../viewer.ts";
import type { Discussion } from "./discussion.ts";

type RemarkProps = {
  scene: Discussion;
  anchor: string;
  of: { author: string; body: string; created_at: string };
  /** What follows the author's name. */
  caption?: ComponentChildren;
  children?: ComponentChildren;
};

/** Something that somebody wrote: a description, a comment or a review. */
export function Remark({ scene, anchor, of, caption, children }: RemarkProps): VNode {
  return (
    <article class="remark" id={anchor}>
      <header class="meta">
        <span class="title">
          <Avatar name={of.author} />
          {of.author}
        </span>
        {caption}
        <a class="muted" href={`#${anchor}`}>
          <When time={of.created_at} />
        </a>
      </header>
      {of.body && <Markdown kind="comment" text={of.body} repositoryPath={scene.header.path} />}
      {children}
    </article>
  );
}

/** `children` stand in for its text. */
type CommentProps = { scene: Discussion; comment: CommentSummary; children?: ComponentChildren };

export function Comment({ scene, comment, children }: CommentProps): VNode {
  const isOwn = useViewer().user?.name === comment.author && scene.canTakePart;
  const values = { comment: comment.id };
  const caption = comment.updated_at !== comment.created_at && <span>edited</span>;
  return (
    <Remark
      scene={scene}
      anchor={`comment-${comment.id}`}
      of={children || comment.hidden_as ? { ...comment, body: "" } : comment}
      caption={caption}
    >
      {comment.hidden_as ? (
        <details>
          <summary class="muted">Hidden as {comment.hidden_as}. Show it</summary>
          {children || <Markdown kind="comment" text={comment.body} repositoryPath={scene.header.path} />}
        </details>
      ) : (
        children
      )}
      <div class="tools">
        {isOwn && (
          <FoldedForm summary="Edit" name="edit-comment" values={values} saved={{ body: comment.body }}>
            <MarkdownArea label="Comment" name="body" value={comment.body} rows={5} required />
            <div>
              <button type="submit">Save the comment</button>
            </div>
          </FoldedForm>
        )}
        {(scene.canManage || (isOwn && !comment.hidden_as)) && <HideForm comment={comment} />}
        {(isOwn || scene.canManage) && <DeleteCommentForm name="delete-comment" values={values} />}
      </div>
    </Remark>
  );
}

function HideForm({ comment }: { comment: CommentSummary }): VNode {
  const { id, hidden_as: isHidden } = comment;
  return (
    <FoldedForm summary={isHidden ? "Unhide" : "Hide"} name="hide-comment" values={{ comment: id }}>
      {!isHidden && <Select label="Reason" name="reason" options={[...HIDING_REASONS]} />}
      <div>
        <button type="submit">{isHidden ? "Unhide" : "Hide"} the comment</button>
      </div>
    </FoldedForm>
  );
}

/** `children` are further buttons, which send the comment too. */
export function CommentForm({ scene, children }: { scene: Discussion; children?: ComponentChildren }): VNode | null {
  const { user } = useViewer();
  const signInAddress = useSignInAddress();
  if (scene.isLocked && !scene.canTakePart) {
    return <p class="notice">This conversation is locked. Only those with write access can comment.</p>;
  }
  if (!user) {
    return (
      <p class="muted">
        <a href={signInAddress}>Sign in</a> to comment.
      </p>
    );
  }
  if (!scene.canTakePart) return null;
  return (
    <Form name="comment" class="card fields">
      <MarkdownArea label="Add a comment" name="body" rows={4} placeholder="Markdown. #12 and @name become links." />
      <div class="actions">
        <button type="submit" class="primary">
          Comment
        </button>
        {scene.canSteer && children}
      </div>
    </Form>
  );
}

export function ChangeButton({ change, children }: { change: string; children: string }): VNode {
  return (
    <button type="submit" name="change" value={change}>
      {children}
    </button>
  );
}
