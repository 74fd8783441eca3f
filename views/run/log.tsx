import type { VNode } from "preact";
import { parseAnsi } from "./ansi.ts";
import type { ShownLine } from "./shown.ts";

type Section = { heading?: ShownLine; lines: ShownLine[]; isClosed: boolean };

/** A step's lines, with each `::group::` folded. One that never ended, or that holds an error, is left open. */
export function LogLines({ lines }: { lines: ShownLine[] }): VNode {
  return (
    <>
      {toSections(lines).map(({ heading, lines: members, isClosed }) => {
        const shown = members.map((line) => <LogLine key={line.line} line={line} />);
        if (!heading) return shown;
        return (
          <details key={heading.line} open={!isClosed || members.some(({ kind }) => kind === "error")}>
            <summary>
              <Coloured text={heading.text} />
            </summary>
            {shown}
          </details>
        );
      })}
    </>
  );
}

function toSections(lines: ShownLine[]): Section[] {
  let current: Section = { lines: [], isClosed: false };
  const sections = [current];
  for (const line of lines) {
    if (line.kind !== "group" && line.kind !== "endgroup") {
      current.lines.push(line);
      continue;
    }
    current.isClosed = true;
    current = { heading: line.kind === "group" ? line : undefined, lines: [], isClosed: false };
    sections.push(current);
  }
  return sections;
}

export function LogLine({ line, isCopy }: { line: ShownLine; isCopy?: boolean }): VNode {
  return (
    <div id={isCopy ? undefined : `L${line.line}`} class={`line ${line.kind}`}>
      <a href={`#L${line.line}`} tabIndex={-1}>
        {line.line}
      </a>
      <span>
        <Coloured text={line.text} />
      </span>
    </div>
  );
}

function Coloured({ text }: { text: string }): VNode {
  // A progress bar redraws its line after a carriage return, and only the last drawing matters.
  const spans = parseAnsi(text.split("\r").findLast(Boolean) ?? "");
  return <>{spans.map((span) => (span.classes ? <span class={span.classes}>{span.text}</span> : span.text))}</>;
}
