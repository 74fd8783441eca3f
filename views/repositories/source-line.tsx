import type { VNode } from "preact";
import type { LineState } from "../../src/coverage/lines.ts";
import { CoverageMark } from "../coverage/marks.tsx";

type SourceLineProps = { number: number; html: string; coverage?: LineState };

export function SourceLine({ number, html, coverage }: SourceLineProps): VNode {
  return (
    <tr>
      <td class="number" id={`L${number}`}>
        <CoverageMark state={coverage} />
        <a href={`#L${number}`}>{number}</a>
      </td>
      <td class="text" dangerouslySetInnerHTML={{ __html: html }} />
    </tr>
  );
}
