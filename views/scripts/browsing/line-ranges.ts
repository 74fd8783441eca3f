// `#L10-L20` in a file or its blame. A click on a line's number chooses it, and one with Shift chooses the range up to it.

const LINES = "[data-line-links]";

/** The line that a range grows from, which may be either end of it. */
let anchor: number | undefined;

export function markLineRanges(): void {
  if (!document.querySelector(LINES)) return;
  document.addEventListener("click", chooseLine);
  addEventListener("hashchange", showChosen);
  showChosen();
}

/** GitHub's links may name columns too, as in `#L10C3-L20C8`. */
function chosenRange(): { first: number; last: number } | undefined {
  const [, one, other = one] = /^#L(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$/.exec(location.hash) ?? [];
  const ends = [Number(one), Number(other)];
  return one ? { first: Math.min(...ends), last: Math.max(...ends) } : undefined;
}

function showChosen(): void {
  anchor = chosenRange()?.first;
  markChosen();
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  // After Back or a reload the browser returns to where the reader was.
  const isReturning = document.readyState !== "complete" && navigation?.type !== "navigate";
  if (!isReturning) document.getElementById(`L${anchor}`)?.scrollIntoView();
}

function chooseLine(event: MouseEvent): void {
  const link = (event.target as Element).closest(`${LINES} .number > a`);
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const clicked = Number(link.textContent);
  if (!event.shiftKey || anchor === undefined) anchor = clicked;
  const [first, last] = [Math.min(clicked, anchor), Math.max(clicked, anchor)];
  history.replaceState(null, "", first === last ? `#L${first}` : `#L${first}-L${last}`);
  getSelection()?.removeAllRanges();
  markChosen();
}

function markChosen(): void {
  const range = chosenRange();
  for (const cell of document.querySelectorAll(`${LINES} td.number`)) {
    const number = Number(cell.id.slice(1));
    cell.parentElement?.classList.toggle(
      "chosen",
      range !== undefined && range.first <= number && number <= range.last,
    );
  }
  for (const link of document.querySelectorAll<HTMLAnchorElement>("a[data-keeps-lines]")) {
    link.hash = range ? location.hash : "";
  }
}
