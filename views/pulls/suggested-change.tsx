// A comment's suggestion, drawn as the change that it would make, and the ways to commit it.
import type { ComponentChildren, VNode } from "preact";
import { findSuggestionBlock } from "../../src/common/suggestion-block.ts";
import type { CommentSummary } from "../../src/operations/issues/shapes.ts";
import type { AnchorSummary, ThreadSummary } from "../../src/operations/pulls/thread-shapes.ts";
import { Field, Form, useRefusedForm } from "../components/form.tsx";
import { createWordMarker } from "../diff/words.ts";
import type { ReviewView } from "../issues/discussion.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { shortRef } from "../repositories/links.ts";
import { useViewer } from "../viewer.ts";

const BATCH_FORM = "apply-together";
// A block of more lines is not drawn with a row for each.
const MOST_ROWS = 2000;

type TextProps = { text: string; anchor?: AnchorSummary; children?: ComponentChildren };

/** A comment's Markdown. `children` go under its suggestion, if it has one. Without an anchor, only the new lines are known. */
export function SuggestingText({ text, anchor, children }: TextProps): VNode {
  const { repositoryPath } = useViewer();
  const block = !anchor || takesSuggestions(anchor) ? findSuggestionBlock(text) : undefined;
  const markdown = (part: string): VNode | null => {
    return part.trim() ? <Markdown kind="comment" text={part} repositoryPath={repositoryPath} /> : null;
  };
  if (!block) return <>{markdown(text)}</>;
  return (
    <>
      {markdown(block.before)}
      <div class="card suggestion">
        <header class="muted">Suggested change</header>
        <Change removed={anchor?.excerpt.split("\n").slice(-anchor.lines) ?? []} added={block.lines} />
        {children}
      </div>
      {markdown(block.after)}
    </>
  );
}

function takesSuggestions({ subject, side }: AnchorSummary): boolean {
  return subject === "line" && side === "RIGHT";
}

export function Change({ removed, added }: { removed: string[]; added: string[] }): VNode {
  const markWords = createWordMarker();
  const plain = (text: string): { text: string; html: string } => ({ text, html: Bun.escapeHTML(text) });
  const before = removed.map((text) => plain(text.replace(/\r$/, "")));
  const after = (added.length > MOST_ROWS ? [added.join("\n")] : added).map(plain);
  for (const [index, old] of before.entries()) {
    const fresh = after[index];
    if (fresh) [old.html, fresh.html] = markWords(old, fresh);
  }
  const row = (kind: string, html: string): VNode => (
    <tr>
      <td class={`text ${kind}`}>
        <code dangerouslySetInnerHTML={{ __html: html || " " }} />
      </td>
    </tr>
  );
  return (
    <table class="source">
      <tbody>
        {before.map(({ html }) => row("removed", html))}
        {after.map(({ html }) => row("added", html))}
      </tbody>
    </table>
  );
}

export function openSuggestions(threads: ThreadSummary[]): CommentSummary[] {
  const current = threads.filter((thread) => takesSuggestions(thread) && thread.line !== null);
  return current
    .flatMap(({ comments }) => comments)
    .filter(({ body, applied_sha }) => !applied_sha && findSuggestionBlock(body));
}

type ControlsProps = { scene: ReviewView; thread: ThreadSummary; comment: CommentSummary };

export function SuggestionControls({ scene, thread, comment }: ControlsProps): VNode | null {
  const ticked = useRefusedForm(BATCH_FORM)?.form.getAll("comments[]") ?? [];
  if (comment.applied_sha) {
    return (
      <footer class="muted">
        Applied in <a href={`${scene.header.path}/commit/${comment.applied_sha}`}>{shortRef(comment.applied_sha)}</a>
      </footer>
    );
  }
  if (!scene.canApplySuggestions) return null;
  if (thread.line === null)
    return <footer class="muted">Its lines have changed since, so it cannot be applied.</footer>;
  return (
    <footer class="actions">
      <Form name="apply" values={{ "comments[]": comment.id }}>
        <input type="hidden" name="as_of" value={comment.updated_at} data-pinned={comment.updated_at} />
        <button type="submit">Commit the suggestion</button>
      </Form>
      <label class="actions">
        <input
          type="checkbox"
          name="comments[]"
          value={comment.id}
          form={BATCH_FORM}
          checked={ticked.includes(String(comment.id))}
        />
        Commit it with others
      </label>
    </footer>
  );
}

/** The stylesheet shows it once a suggestion is ticked. */
export function SuggestionBatch({ scene }: { scene: ReviewView }): VNode | null {
  if (!scene.canApplySuggestions) return null;
  const latestEdit = openSuggestions(scene.threads)
    .map(({ updated_at }) => updated_at)
    .sort()
    .at(-1);
  return (
    <Form name={BATCH_FORM} id={BATCH_FORM} class="card suggestion-batch">
      <input type="hidden" name="as_of" value={latestEdit} data-pinned={latestEdit} />
      <Field label="Commit message" name="message" placeholder="Apply suggestions from review" />
      <button type="submit" class="primary">
        Commit the ticked suggestions
      </button>
    </Form>
  );
}
