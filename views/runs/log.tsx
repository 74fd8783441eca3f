// A log's lines. The page, the script's requests and the live stream all get them as blocks, which stand alone.
import type { VNode } from "preact";
import { markup } from "../template.ts";
import { createPainter, type Span } from "./ansi.ts";
import { type LogSource, lineAddress, type ShownLine, type ShownLog } from "./shown.ts";

// With no user name, which could be made to look like a host, and no closing punctuation.
const WEB_ADDRESS = /(https?:\/\/[\w.:-]*\w(?![\w.:-]*@)(?:[/?#][\w./?#&=%+~:@-]{0,2000}[\w/=-]|\/)?)/;
const LATEST_TIME = Date.UTC(9999, 0);
const LINES_IN_A_SLICE = 100;

type PaintedLine = ShownLine & { spans: Span[] };
type Section = { heading?: PaintedLine; lines: PaintedLine[]; isEnded: boolean };

/** `first` and `last` are the part of the log that it stands for, which can also hold lines of other steps. */
type BlockProps = { log: ShownLog; step: number; first?: number; last?: number };

/** One step's part of the lines, with each `::group::` folded unless it goes on past them or holds an error. */
export function LogBlock({ log, step, ...range }: BlockProps): VNode {
  const paint = createPainter();
  for (const { text } of log.before.filter((line) => line.step === step)) paint(text);
  const lines = log.lines.filter((line) => line.step === step).map((line) => ({ ...line, spans: paint(line.text) }));
  const { first = lines[0]?.line, last = lines.at(-1)?.line } = range;
  const [continued, ...sections] = toSections(lines);
  const draw = (section?: Section): VNode[] =>
    inSlices(section?.lines.map((line) => logLine(log.source, line, true)) ?? []);
  return (
    <div class="block" data-step={step} data-first={first} data-last={last}>
      {/* These belong to whatever group the block before this one ends in. */}
      <div class="continued">{draw(continued)}</div>
      {sections.map((section) => {
        const { heading, isEnded } = section;
        if (!heading) return <div>{draw(section)}</div>;
        const isOpen = !isEnded || section.lines.some(({ kind }) => kind === "error");
        return (
          <details key={heading.line} open={isOpen} data-unended={isEnded ? undefined : ""}>
            <summary id={`L${heading.line}`}>{heading.spans.map(coloured)}</summary>
            {draw(section)}
          </details>
        );
      })}
    </div>
  );
}

/** The browser does no work for a slice that is off the screen. The stylesheet has the height of a full one. */
function inSlices(lines: VNode[]): VNode[] {
  const slices = Map.groupBy(lines, (_, index) => Math.floor(index / LINES_IN_A_SLICE));
  return [...slices.values()].flatMap((slice) => {
    return slice.length === LINES_IN_A_SLICE ? <div class="slice">{slice}</div> : slice;
  });
}

function toSections(lines: PaintedLine[]): Section[] {
  let current: Section = { lines: [], isEnded: false };
  const sections = [current];
  for (const line of lines) {
    if (line.kind !== "group" && line.kind !== "endgroup") {
      current.lines.push(line);
      continue;
    }
    current.isEnded = true;
    current = { heading: line.kind === "group" ? line : undefined, lines: [], isEnded: false };
    sections.push(current);
  }
  return sections;
}

/** A line shown away from its log, whose number leads there. */
export function QuotedLine({ source, line }: { source: LogSource; line: ShownLine }): VNode {
  return logLine(source, { ...line, spans: createPainter()(line.text) }, false);
}

function logLine(source: LogSource, { line, at, kind, text, spans }: PaintedLine, isInLog: boolean): VNode {
  const time = new Date(Math.min(at, LATEST_TIME)).toISOString();
  const content = kind === "image" ? picture(source, text) : spans.map(coloured);
  const parts = markup`<a href="${lineAddress(source, line)}" tabindex="-1">${line}</a><span>${content}</span>\
<time datetime="${time}">${time.slice(-13, -5)}</time>`;
  if (!isInLog) return markup`<div class="line ${kind}">${parts}</div>`;
  return markup`<div id="L${line}" class="line ${kind}">${parts}</div>`;
}

function picture({ runPath, job }: LogSource, name: string): VNode {
  const address = `${runPath}/image?${new URLSearchParams({ name, job: String(job) })}`;
  return <img src={address} alt={`The artifact ${name}`} loading="lazy" />;
}

function coloured({ text, classes, colour, background }: Span): VNode | (string | VNode)[] {
  if (!classes && !colour && !background) return linked(text);
  return (
    <span class={classes || undefined} data-colour={colour} data-background={background}>
      {linked(text)}
    </span>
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
