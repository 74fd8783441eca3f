import type { VNode } from "preact";

export function SourceLine({ number, html }: { number: number; html: string }): VNode {
  return (
    <tr>
      <td class="number" id={`L${number}`}>
        <a href={`#L${number}`}>{number}</a>
      </td>
      <td class="text" dangerouslySetInnerHTML={{ __html: html }} />
    </tr>
  );
}
