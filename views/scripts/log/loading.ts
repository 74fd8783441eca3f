// Fetches the lines that come near the screen, and lets go of those that are far from it.
import { keepingScrollPosition } from "../scroll-position.ts";
import {
  holds,
  insertBlock,
  type LineRange,
  layOutGaps,
  logParts,
  parseBlocks,
  rangeOf,
  unloadBlock,
} from "./blocks.ts";
import { applyFolds, unfoldBefore } from "./groups.ts";

const LINES_AT_ONCE = 500;
const MOST_LINES_HELD = 5000;
const NEAR = 3000;
const RETRY_AFTER = 3000;

let isFilling = false;
/** The latest block to be fetched, which may be far off only because it has not been scrolled to yet. */
let spared: HTMLElement | undefined;

/** Under which the job's lines and matches are read. */
export function logAddress(): string {
  return document.getElementById("log")?.dataset.log ?? "";
}

/** To be called after any change to the log's parts. Listeners of `log-change` then mark the lines that are new. */
export function arrangeLog(): void {
  unloadFarBlocks();
  applyFolds();
  layOutGaps();
  document.dispatchEvent(new Event("log-change"));
}

export async function fillNearGaps(): Promise<void> {
  if (isFilling) return;
  isFilling = true;
  try {
    for (let gap = nearestGap(); gap; gap = nearestGap()) await load(gap, linesNearestTheScreen(gap));
    isFilling = false;
  } catch {
    setTimeout(() => {
      isFilling = false;
      void fillNearGaps();
    }, RETRY_AFTER);
  }
}

/** Loads a line, opens what holds it, and scrolls to it. */
export async function revealLine(line: number): Promise<void> {
  const find = (): HTMLElement | null => document.getElementById(`L${line}`);
  // The ranges of two steps overlap if one left a process that prints.
  for (const part of logParts().filter((each) => holds(each, line))) {
    if (find()) break;
    unfoldBefore(part);
    arrangeLog();
    const gap = logParts(".gap").find((each) => holds(each, line));
    if (gap) await load(gap, linesAround(line, rangeOf(gap)), line);
  }
  const element = find();
  const block = element?.closest("[hidden]")?.parentElement;
  if (block) unfoldBefore(block);
  for (let fold = element?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
  applyFolds();
  element?.scrollIntoView({ block: "center", behavior: "instant" });
}

function distanceOf(part: Element): number {
  if (!part.closest("details")?.open) return Number.POSITIVE_INFINITY;
  const { top, bottom } = part.getBoundingClientRect();
  return Math.max(top - innerHeight, -bottom, 0);
}

function nearestGap(): HTMLElement | undefined {
  const near = logParts(".gap").filter((gap) => distanceOf(gap) < NEAR);
  return near.sort((a, b) => distanceOf(a) - distanceOf(b))[0];
}

function linesNearestTheScreen(gap: HTMLElement): LineRange {
  const range = rangeOf(gap);
  const { top, bottom, height } = gap.getBoundingClientRect();
  if (top >= 0) return linesAround(range.first, range);
  if (bottom <= innerHeight) return linesAround(range.last, range);
  return linesAround(range.first + Math.floor((-top / height) * (range.last - range.first)), range);
}

function linesAround(line: number, within: LineRange): LineRange {
  const first = Math.max(Math.min(line - LINES_AT_ONCE / 2, within.last - LINES_AT_ONCE + 1), within.first);
  return { first, last: Math.min(first + LINES_AT_ONCE - 1, within.last) };
}

async function load(gap: HTMLElement, { first, last }: LineRange, wanted?: number): Promise<void> {
  const step = gap.parentElement?.dataset.step;
  const response = await fetch(`${logAddress()}/lines?step=${step}&first=${first}&last=${last}`);
  const [block] = response.ok ? parseBlocks(await response.text()) : [];
  if (!block) throw new Error(`The log's lines were answered with ${response.status}.`);
  keepingScrollPosition(() => {
    insertBlock(block);
    spared = block;
    arrangeLog();
  });
  // Lines that are very long come fewer at a time.
  const rest = logParts(".gap").find((each) => wanted && wanted > rangeOf(block).last && holds(each, wanted));
  if (rest && wanted) await load(rest, { first: wanted, last: wanted });
}

function unloadFarBlocks(): void {
  const blocks = logParts(".block:not(:empty)");
  const sizeOf = (block: HTMLElement): number => rangeOf(block).last - rangeOf(block).first + 1;
  let excess = blocks.reduce((sum, block) => sum + sizeOf(block), -MOST_LINES_HELD);
  if (excess <= 0) return;
  const selection = getSelection();
  const isNeeded = (block: HTMLElement): boolean => block === spared || selection?.containsNode(block, true) === true;
  const far = blocks
    .map((block) => ({ block, distance: distanceOf(block) }))
    .filter(({ distance }) => distance > 2 * NEAR);
  for (const { block } of far.sort((a, b) => b.distance - a.distance)) {
    if (excess <= 0) return;
    if (isNeeded(block)) continue;
    excess -= sizeOf(block);
    unloadBlock(block);
  }
}
