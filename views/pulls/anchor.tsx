// What a thread or a pending comment is about.
import type { VNode } from "preact";
import type { AnchorSummary } from "../../src/operations/pulls/thread-shapes.ts";

/** Under its line, the file's name and a single line's number go without saying. */
export function AnchorLabel({ anchor, isUnderItsLine }: { anchor: AnchorSummary; isUnderItsLine?: boolean }): VNode {
  const { path, subject, lines } = anchor;
  const last = anchor.line ?? anchor.original_line;
  const first = last - lines + 1;
  if (subject === "file") return isUnderItsLine ? <span>On the whole file</span> : <code>{path}</code>;
  if (isUnderItsLine) return <span>{lines > 1 ? `On lines ${first} to ${last}` : `On line ${last}`}</span>;
  return <code>{`${path}:${lines > 1 ? `${first}-${last}` : last}`}</code>;
}

export function Excerpt({
  anchor: { excerpt, original_line, subject, lines },
}: {
  anchor: AnchorSummary;
}): VNode | null {
  if (subject === "file") return null;
  const texts = excerpt.split("\n");
  const first = original_line - texts.length + 1;
  return (
    <table class="source">
      <colgroup>
        <col class="number" />
        <col />
      </colgroup>
      <tbody>
        {texts.map((text, index) => (
          <tr key={first + index} class={index >= texts.length - lines ? "discussed" : undefined}>
            <td class="number muted">{first + index}</td>
            <td class="text">{text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
