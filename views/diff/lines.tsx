// The lines of one file's diff, unified or side by side.
import { Fragment, type VNode } from "preact";
import type { FileDiff } from "../../src/git/diff.ts";
import { type DiffLine, type Hunk, lineNumber, type Side } from "../../src/git/hunks.ts";
import { lineAnchor } from "./anchors.ts";
import type { DiffHooks, DiffPosition } from "./hooks.ts";
import type { Painter } from "./syntax.ts";

const SIDES = ["LEFT", "RIGHT"] as const;

type PaintedLine = DiffLine & { html: string };
/** A unified row has one line, which is on one side or both. A split row can have two. */
type Row = Partial<Record<Side, PaintedLine>>;
type RowProps = { path: string; row: Row; hooks: DiffHooks };

export type LinesProps = { file: FileDiff; isSplit: boolean; paint: Painter; hooks: DiffHooks };

export function Lines({ file, isSplit, paint, hooks }: LinesProps): VNode {
  const { path } = file;
  const columns = isSplit ? ["number", "text", "number", "text"] : ["number", "number", "text"];
  const LineRow = isSplit ? SplitRow : UnifiedRow;
  return (
    <table class="source">
      <colgroup>
        {columns.map((name) => (
          <col key={name} class={name} />
        ))}
      </colgroup>
      {file.hunks.map((hunk) => (
        <tbody key={hunk.header}>
          <tr class="hunk">
            <td colSpan={columns.length}>{hunk.header}</td>
          </tr>
          {toRows(paintHunk(path, hunk, paint), isSplit).map((row) => (
            <Fragment key={row}>
              <LineRow path={path} row={row} hooks={hooks} />
              <Remarks path={path} row={row} hooks={hooks} span={columns.length} />
            </Fragment>
          ))}
        </tbody>
      ))}
    </table>
  );
}

/** Each side is coloured as a text of its own, since neither's grammar expects the other's lines. */
function paintHunk(path: string, { lines }: Hunk, paint: Painter): PaintedLine[] {
  const painted = lines.map((line) => ({ ...line, html: "" }));
  for (const side of SIDES) {
    const onSide = painted.filter((line) => lineNumber(line, side) !== null);
    if (side === "LEFT" && onSide.every(({ kind }) => kind === "context")) continue;
    const texts = onSide.map(({ text }) => text.replace(/\r$/, ""));
    const html = paint(path, texts);
    for (const [index, line] of onSide.entries()) line.html = html[index] ?? "";
  }
  return painted;
}

function toRows(lines: PaintedLine[], isSplit: boolean): Row[] {
  const rows: Row[] = [];
  let unpaired: Row[] = [];
  for (const line of lines) {
    if (line.kind === "context") {
      unpaired = [];
      rows.push({ LEFT: line, RIGHT: line });
    } else if (line.kind === "removed") {
      const row = { LEFT: line };
      if (isSplit) unpaired.push(row);
      rows.push(row);
    } else {
      const partner = unpaired.shift();
      if (partner) partner.RIGHT = line;
      else rows.push({ RIGHT: line });
    }
  }
  return rows;
}

function placeOf(path: string, row: Row, side: Side): DiffPosition | undefined {
  const line = row[side] && lineNumber(row[side], side);
  return line ? { path, side, line } : undefined;
}

function UnifiedRow(props: RowProps): VNode {
  const side = props.row.RIGHT ? "RIGHT" : "LEFT";
  const kind = props.row[side]?.kind;
  return (
    <tr>
      <NumberCell {...props} side="LEFT" kind={kind} />
      <NumberCell {...props} side="RIGHT" kind={kind} />
      <TextCell {...props} side={side} />
    </tr>
  );
}

function SplitRow(props: RowProps): VNode {
  return (
    <tr>
      {SIDES.map((side) => (
        <Fragment key={side}>
          <NumberCell {...props} side={side} kind={props.row[side]?.kind} />
          <TextCell {...props} side={side} />
        </Fragment>
      ))}
    </tr>
  );
}

function NumberCell({ path, row, side, kind = "absent" }: RowProps & { side: Side; kind?: string }): VNode {
  const place = placeOf(path, row, side);
  const anchor = place && lineAnchor(path, side, place.line);
  return (
    <td class={`number ${kind}`} id={anchor}>
      {place && (
        <a href={`#${anchor}`} tabIndex={-1}>
          {place.line}
        </a>
      )}
    </td>
  );
}

function TextCell({ path, row, side, hooks }: RowProps & { side: Side }): VNode {
  const line = row[side];
  const place = placeOf(path, row, side);
  if (!line || !place) return <td class="absent" />;
  const address = hooks.commentAddress?.(place);
  return (
    <td class={`text ${line.kind}`}>
      {address && (
        <a class="add-comment" href={address} aria-label={`Comment on line ${place.line}`}>
          +
        </a>
      )}
      <code dangerouslySetInnerHTML={{ __html: line.html }} />
      {line.lacksNewline && <span class="no-newline">no line break at the end</span>}
    </td>
  );
}

function Remarks({ path, row, hooks, span }: RowProps & { span: number }): VNode[] {
  return SIDES.flatMap((side) => {
    const place = placeOf(path, row, side);
    const remarks = [place && hooks.underLine?.(place)].flat().filter(Boolean);
    if (remarks.length === 0) return [];
    return (
      <tr key={side} class="remarks" data-side={side} data-line={place?.line}>
        <td colSpan={span}>
          <div class="stack">{remarks}</div>
        </td>
      </tr>
    );
  });
}
