// A step's log is a row of parts, each of which stands for a range of lines: a block that has them, or a gap of about
// their height. Only what is near the screen is a block, so a million lines scroll as lightly as a thousand.

export type LineRange = { first: number; last: number };

const LINE_HEIGHT = 20;
// Firefox draws nothing that is taller than 17 million pixels.
const TALLEST_LOG = 12_000_000;

export function rangeOf({ dataset }: HTMLElement): LineRange {
  return { first: Number(dataset.first), last: Number(dataset.last) };
}

export function holds(part: HTMLElement, line: number): boolean {
  const { first, last } = rangeOf(part);
  return first <= line && line <= last;
}

export function logParts(selector = "*"): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(`.lines > ${selector}`)];
}

export function logLength(): number {
  const ends = logParts(":last-child").map((part) => rangeOf(part).last);
  return Math.max(0, ...ends);
}

export function parseBlocks(html: string): HTMLElement[] {
  const template = document.createElement("template");
  template.innerHTML = html;
  return [...template.content.querySelectorAll<HTMLElement>(".block")];
}

/** None for a range that is empty. */
function gaps({ first, last }: LineRange): HTMLElement[] {
  if (!(first <= last)) return [];
  const gap = document.createElement("div");
  gap.className = "gap";
  Object.assign(gap.dataset, { first, last });
  return [gap];
}

/** Adds gaps at either end of a step's parts, until they reach as far as the range. */
function extend(step: Element, { first, last }: LineRange): void {
  const [start, end] = [step.firstElementChild, step.lastElementChild] as (HTMLElement | null)[];
  if (!start || !end) {
    step.append(...gaps({ first, last }));
    return;
  }
  step.prepend(...gaps({ first, last: rangeOf(start).first - 1 }));
  step.append(...gaps({ first: rangeOf(end).last + 1, last }));
}

/** Says whether the block's step is on the page. Lines that are there already are not added twice. */
export function insertBlock(block: HTMLElement): boolean {
  const step = document.querySelector(`.lines[data-step="${Number(block.dataset.step)}"]`);
  if (!step) return false;
  const { first, last } = rangeOf(block);
  extend(step, { first, last });
  joinGaps(step);
  const gap = [...step.querySelectorAll<HTMLElement>(".gap")].find((each) => holds(each, first) && holds(each, last));
  if (!gap) return true;
  const around = rangeOf(gap);
  block.style.containIntrinsicHeight = `auto ${(last - first + 1) * LINE_HEIGHT}px`;
  gap.replaceWith(...gaps({ ...around, last: first - 1 }), block, ...gaps({ ...around, first: last + 1 }));
  return true;
}

export function unloadBlock(block: HTMLElement): void {
  block.replaceWith(...gaps(rangeOf(block)));
}

/** Gives every line that the server has told of a place, and every gap its height. */
export function layOutGaps(): void {
  for (const step of document.querySelectorAll<HTMLElement>(".lines")) {
    extend(step, rangeOf(step));
    joinGaps(step);
  }
  const height = Math.min(LINE_HEIGHT, TALLEST_LOG / logLength());
  for (const gap of logParts(".gap")) {
    const { first, last } = rangeOf(gap);
    gap.style.height = `${(last - first + 1) * height}px`;
  }
}

function joinGaps(step: Element): void {
  for (const gap of step.querySelectorAll<HTMLElement>(".gap + .gap")) {
    (gap.previousElementSibling as HTMLElement).dataset.last = gap.dataset.last;
    gap.remove();
  }
}
