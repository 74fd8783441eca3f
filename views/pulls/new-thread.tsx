import type { VNode } from "preact";
import { useAddress } from "../components/blocks.tsx";
import { Field, Form } from "../components/form.tsx";
import { MarkdownArea } from "../components/markdown-area.tsx";
import { fileAnchor, lineAnchor } from "../diff/anchors.ts";
import type { ReviewView } from "../issues/discussion.ts";
import type { ShownRemark } from "./shown-remarks.ts";

/** Without a line, it is the whole file. */
export type ChosenLines = Pick<ShownRemark, "path" | "side" | "line" | "lines">;

export function NewThread({ scene, chosen, sha }: { scene: ReviewView; chosen: ChosenLines; sha: string }): VNode {
  const { path, side, line, lines } = chosen;
  const back = useAddress()({ side: undefined, line: undefined, start: undefined });
  const first = line && line - lines + 1;
  const subject = lines > 1 ? `lines ${first} to ${line}` : `line ${line}`;
  const suggest = line !== null && side === "RIGHT" && (
    <button type="button" class="link" data-suggest>
      Suggest a change
    </button>
  );
  return (
    <div class="card thread" id="new-thread">
      <Form name="start-thread" values={{ path }} class="fields">
        {/* These are not the form's values, so that its draft follows when + is chosen on another line of the file. */}
        {Object.entries({ side, line: line ?? "", sha }).map(([name, value]) => (
          <input key={name} type="hidden" name={name} value={value} />
        ))}
        <MarkdownArea label={`Comment on ${line ? subject : "the whole file"}`} name="body" tools={suggest} required />
        <div class="actions">
          <button type="submit" name="is_pending" value="true" class="primary">
            {scene.pending.length > 0 ? "Add to my review" : "Start a review"}
          </button>
          <button type="submit">Comment now</button>
          <a
            class="grow"
            href={`${back}#${line ? lineAnchor(fileAnchor(path), side, line) : fileAnchor(path)}`}
            data-in-place="new-thread"
            data-discards-draft
          >
            Cancel
          </a>
          {first !== null && (
            <Field label="From line" name="start_line" type="number" value={String(first)} hasNoDraft />
          )}
        </div>
      </Form>
    </div>
  );
}
