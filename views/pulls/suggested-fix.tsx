// A change that a formatter or a scanner suggests, and the buttons that commit it.
import type { ComponentChildren, VNode } from "preact";
import { placeText } from "../../src/common/words.ts";
import { ActionButton } from "../components/form.tsx";
import type { PullFixes, ReviewView } from "../issues/discussion.ts";
import { Change } from "./suggested-change.tsx";

export type Fix = PullFixes["fixes"][number];
type Edit = Fix["edits"][number];

export function fixAnchor({ id }: Fix): string {
  return `fix-${id}`;
}

function linesIn(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** Such a change would otherwise look like none. */
function unseenChange({ removed, added }: Edit): string | undefined {
  if (removed === "" || added === "") return undefined;
  if (removed.startsWith("\uFEFF") !== added.startsWith("\uFEFF")) {
    return `It ${added.startsWith("\uFEFF") ? "adds a" : "removes the"} byte order mark.`;
  }
  if (removed.endsWith("\n") !== added.endsWith("\n")) {
    return `It ${added.endsWith("\n") ? "adds a" : "removes the"} final line break.`;
  }
  return removed.includes("\r\n") === added.includes("\r\n") ? undefined : "It changes the line endings.";
}

export function ApplyFixes({ fixes, children }: { fixes: Fix[]; children: ComponentChildren }): VNode {
  return (
    <ActionButton name="apply-fixes" values={{ fixes: fixes.map(({ id }) => id).join(",") }}>
      {children}
    </ActionButton>
  );
}

export function FixCard({
  scene,
  fix,
  isUnderItsLine,
}: {
  scene: ReviewView;
  fix: Fix;
  isUnderItsLine: boolean;
}): VNode {
  const { source, description, edits } = fix;
  const notes = [...new Set(edits.map(unseenChange))].filter(Boolean);
  return (
    <article class="card suggestion fix" id={fixAnchor(fix)}>
      <header>
        <span class="grow">
          <span class="title">Suggested fix</span>{" "}
          <span class="muted">
            from {source}
            {description && ": "}
          </span>
          {description}
          {notes.length > 0 && ` · ${notes.join(" ")}`}
        </span>
        {scene.canApplySuggestions && <ApplyFixes fixes={[fix]}>Commit the fix</ApplyFixes>}
      </header>
      {edits.map((edit) => (
        <div key={placeText(edit)}>
          {(!isUnderItsLine || edits.length > 1) && <code class="fix-place">{placeText(edit)}</code>}
          <Change removed={linesIn(edit.removed)} added={linesIn(edit.added)} />
        </div>
      ))}
    </article>
  );
}
