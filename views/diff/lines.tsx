// The lines of one file's diff, unified or side by side.
import { Fragment, type VNode } from "preact";
import type { FileDiff } from "../../src/git/diff.ts";
import { type DiffLine, type Hunk, lineNumber, type Side } from "../../src/git/hunks.ts";
import { InSlices, InSteps } from "../components/pacing.tsx";
import { fileAnchor, lineAnchor } from "./anchors.ts";
import type { DiffChoices } from "./choices.ts";
import { Gap } from "./gap.tsx";
import type { DiffHooks, DiffPosition } from "./hooks.ts";
import type { SteppedPainter } from "./syntax.ts";
import type { WordMarker } from "./words.ts";

const SIDES = ["LEFT", "RIGHT"] as const;

type PaintedLine = DiffLine & { html: string };
/** A unified row has one line, which is on one side or both. A split row can have two. */
type Row = Partial<Record<Side, PaintedLine>>;
/** `anchor` is the file's. */
type RowProps = { path: string; anchor: string; row: Row; hooks: DiffHooks };

export type LinesProps = {
  file: FileDiff;
  choices: DiffChoices;
  paint: SteppedPainter;
  markWords: WordMarker;
  hooks: DiffHooks;
};

export function Lines({ file, choices, paint, markWords, hooks }: LinesProps): VNode {
  const { path, hunks } = file;
  const { isSplit } = choices;
  const columns = isSplit ? ["number", "text", "number", "text"] : ["number", "number", "text"];
  const LineRow = isSplit ? SplitRow : UnifiedRow;
  const shared = { path, anchor: fileAnchor(path), hooks };
  const gap = { file, choices, span: columns.length };
  const drawRow = (row: Row): VNode => (
    <>
      <LineRow {...shared} row={row} />
      <Remarks {...shared} row={row} span={columns.length} />
    </>
  );
  function* drawHunk(hunk: Hunk): Generator<void, VNode> {
    const lines = yield* paintHunk(path, hunk, paint);
    yield* markChangedWords(lines, markWords);
    return <InSlices items={toRows(lines, isSplit)} draw={drawRow} />;
  }
  return (
    <table class="source" data-key="lines">
      <colgroup>
        {columns.map((name) => (
          <col key={name} class={name} />
        ))}
      </colgroup>
      {/* One body with a key for each row, so that what is being typed under a line stays there when hunks join. */}
      <tbody>
        {hunks.map((hunk, index) => (
          <Fragment key={hunk.header}>
            <Gap {...gap} above={hunks[index - 1]} below={hunk} />
            <InSteps steps={() => drawHunk(hunk)} />
          </Fragment>
        ))}
        <Gap {...gap} above={hunks.at(-1)} />
      </tbody>
    </table>
  );
}

/** Lines are paired as the split layout pairs them. */
function* markChangedWords(lines: PaintedLine[], markWords: WordMarker): Generator<void> {
  for (const { LEFT: removed, RIGHT: added } of toRows(lines, true)) {
    if (!removed || !added || removed === added) continue;
    [removed.html, added.html] = markWords(removed, added);
    yield;
  }
}

/** Each side is coloured as a text of its own, since neither's grammar expects the other's lines. */
function* paintHunk(path: string, { lines }: Hunk, paint: SteppedPainter): Generator<void, PaintedLine[]> {
  const painted = lines.map((line) => ({ ...line, html: "" }));
  for (const side of SIDES) {
    const onSide = painted.filter((line) => lineNumber(line, side) !== null);
    if (side === "LEFT" && onSide.every(({ kind }) => kind === "context")) continue;
    const texts = onSide.map(({ text }) => text.replace(/\r$/, ""));
    const html = yield* paint(path, texts);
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

function keyOf({ LEFT, RIGHT }: Row): string {
  return RIGHT ? `R${RIGHT.newLine}` : `L${LEFT?.oldLine}`;
}

function UnifiedRow(props: RowProps): VNode {
  const side = props.row.RIGHT ? "RIGHT" : "LEFT";
  const kind = props.row[side]?.kind;
  return (
    <tr data-key={keyOf(props.row)}>
      <NumberCell {...props} side="LEFT" kind={kind} />
      <NumberCell {...props} side="RIGHT" kind={kind} />
      <TextCell {...props} side={side} />
    </tr>
  );
}

function SplitRow(props: RowProps): VNode {
  return (
    <tr data-key={keyOf(props.row)}>
      {SIDES.map((side) => (
        <Fragment key={side}>
          <NumberCell {...props} side={side} kind={props.row[side]?.kind} />
          <TextCell {...props} side={side} />
        </Fragment>
      ))}
    </tr>
  );
}

function NumberCell({
  path,
  anchor: file,
  row,
  side,
  hooks,
  kind = "absent",
}: RowProps & { side: Side; kind?: string }): VNode {
  const place = placeOf(path, row, side);
  const anchor = place && lineAnchor(file, side, place.line);
  const isDiscussed = place && hooks.isDiscussed?.(place);
  return (
    <td class={`number ${isDiscussed ? "discussed" : kind}`} id={anchor}>
      {place && hooks.inGutter?.(place)}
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
      <tr key={side} class="remarks" data-key={`under ${side} ${place?.line}`} data-side={side} data-line={place?.line}>
        <td colSpan={span}>
          <div class="stack">{remarks}</div>
        </td>
      </tr>
    );
  });
}
