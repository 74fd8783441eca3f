// `#L10` and `#L10-L20`. A click on a line's number chooses it, and one with Shift chooses the range up to it.
import type { LineRange } from "./blocks.ts";
import { stopFollowing } from "./following.ts";
import { revealLine } from "./loading.ts";

export function offerLineLinks(): void {
  document.addEventListener("click", chooseLine);
  document.addEventListener("log-change", markChosen);
  addEventListener("hashchange", showChosen);
  showChosen();
}

function chosenRange(): LineRange | undefined {
  const [, first, last = first] = /^#L(\d+)(?:-L(\d+))?$/.exec(location.hash) ?? [];
  return first ? { first: Number(first), last: Number(last) } : undefined;
}

function showChosen(): void {
  const range = chosenRange();
  if (!range || !document.getElementById("log")) return;
  stopFollowing();
  void revealLine(range.first).then(markChosen);
}

function chooseLine(event: MouseEvent): void {
  const link = (event.target as Element).closest<HTMLAnchorElement>(":is(#log, .excerpt) .line > a");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const clicked = Number(link.textContent);
  const other = (event.shiftKey && chosenRange()?.first) || clicked;
  const [first, last] = [Math.min(clicked, other), Math.max(clicked, other)];
  const address = new URL(link.href);
  address.searchParams.set("line", String(first));
  address.hash = first === last ? `L${first}` : `L${first}-L${last}`;
  history.replaceState(null, "", address);
  stopFollowing();
  if (link.closest(".excerpt")) showChosen();
  else markChosen();
}

function markChosen(): void {
  const { first = 0, last = -1 } = chosenRange() ?? {};
  for (const line of document.querySelectorAll("#log .chosen")) line.classList.remove("chosen");
  if (first > last) return;
  for (const line of document.querySelectorAll("#log .line")) {
    const number = Number(line.id.slice(1));
    if (first <= number && number <= last) line.classList.add("chosen");
  }
}
