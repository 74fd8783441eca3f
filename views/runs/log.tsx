import type { VNode } from "preact";
import { parseAnsi } from "./ansi.ts";
import { type ShownLine, useImageAddress } from "./shown.ts";

// With no user name, which could be made to look like a host, and no closing punctuation.
const WEB_ADDRESS = /(https?:\/\/[\w.:-]*\w(?![\w.:-]*@)(?:[/?#][\w./?#&=%+~:@-]{0,2000}[\w/=-]|\/)?)/;
const LATEST_TIME = Date.UTC(9999, 0);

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

export function LogLine({ line: { line, at, kind, text }, isCopy }: { line: ShownLine; isCopy?: boolean }): VNode {
  const time = new Date(Math.min(at, LATEST_TIME)).toISOString();
  return (
    <div id={isCopy ? undefined : `L${line}`} class={`line ${kind}`}>
      <a href={`#L${line}`} tabIndex={-1}>
        {line}
      </a>
      <span>{kind === "image" ? <Picture name={text} /> : <Coloured text={text} />}</span>
      <time dateTime={time}>{time.slice(-13, -5)}</time>
    </div>
  );
}

function Picture({ name }: { name: string }): VNode {
  return <img src={useImageAddress()(name)} alt={`The artifact ${name}`} loading="lazy" />;
}

function Coloured({ text }: { text: string }): VNode {
  // A progress bar redraws its line after a carriage return, and only the last drawing matters.
  const spans = parseAnsi(text.split("\r").findLast(Boolean) ?? "");
  return (
    <>
      {spans.map((span) => (span.classes ? <span class={span.classes}>{linked(span.text)}</span> : linked(span.text)))}
    </>
  );
}

/** A link's text is always its own address, so a job cannot make one look as if it led elsewhere. */
function linked(text: string): (string | VNode)[] {
  return text.split(WEB_ADDRESS).map((part, index) => {
    if (index % 2 === 0) return part;
    return (
      <a key={index} href={part} rel="nofollow noreferrer">
        {part}
      </a>
    );
  });
}
