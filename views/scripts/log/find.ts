// Steps through the lines that hold some text. The server finds them, since the page has only a part of the log.
import { logLength } from "./blocks.ts";
import { stopFollowing } from "./following.ts";
import { logAddress, revealLine } from "./loading.ts";

type Matches = { text: string; lines: number[]; truncated: boolean; logLength: number };

const NONE: Matches = { text: "", lines: [], truncated: false, logLength: 0 };

let matches = NONE;
let currentLine: number | undefined;
/** Each step waits for the one before, so that quick presses move as far as slow ones. */
let moving: Promise<void> = Promise.resolve();

export function offerFinding(): void {
  document.addEventListener("log-change", highlightMatches);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target === findField()) goToMatch(event.shiftKey ? -1 : 1);
  });
  document.addEventListener("input", ({ target }) => {
    if (target !== findField()) return;
    [matches, currentLine] = [NONE, undefined];
    say("");
    highlightMatches();
  });
}

export function goToMatch(direction: 1 | -1): void {
  moving = moving.then(() => move(direction)).catch(() => say("The search failed"));
}

async function move(direction: 1 | -1): Promise<void> {
  const text = findField()?.value.trim();
  if (!text) return;
  if (matches.text !== text || matches.logLength !== logLength()) {
    say("Searching…");
    const length = logLength();
    const response = await fetch(`${logAddress()}/matches?${new URLSearchParams({ q: text })}`);
    matches = { ...(await response.json()), text, logLength: length };
  }
  const { lines, truncated } = matches;
  if (lines.length === 0) return say("No match");
  const from = currentLine ?? (direction > 0 ? 0 : Number.POSITIVE_INFINITY);
  const next = direction > 0 ? lines.find((line) => line > from) : lines.findLast((line) => line < from);
  currentLine = next ?? lines.at(direction > 0 ? 0 : -1) ?? 0;
  stopFollowing();
  await revealLine(currentLine);
  say(`${lines.indexOf(currentLine) + 1} of ${lines.length}${truncated ? "+" : ""}`);
  highlightMatches();
}

function findField(): HTMLInputElement | null {
  return document.querySelector(".log-controls input");
}

function say(words: string): void {
  document.querySelector(".log-controls output")?.replaceChildren(words);
}

function highlightMatches(): void {
  const rangesOf = (line?: number): Range[] => rangesIn(document.getElementById(`L${line}`), matches.text);
  const others = new Highlight();
  for (const range of matches.lines.flatMap(rangesOf)) others.add(range);
  CSS.highlights.set("match", others);
  CSS.highlights.set("current-match", new Highlight(...rangesOf(currentLine)));
}

/** A match can run through several colours, and so through several nodes. */
function rangesIn(line: Element | null, text: string): Range[] {
  const content = line?.matches(".line") ? line.querySelector("span") : line;
  if (!content || !text) return [];
  const pointAt = (offset: number): [Node, number] => {
    const nodes = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
    let left = offset;
    while (nodes.nextNode() && left > (nodes.currentNode as Text).length) left -= (nodes.currentNode as Text).length;
    return [nodes.currentNode, left];
  };
  return [...content.textContent.matchAll(new RegExp(RegExp.escape(text), "gi"))].map(({ index, 0: found }) => {
    const range = new Range();
    range.setStart(...pointAt(index));
    range.setEnd(...pointAt(index + found.length));
    return range;
  });
}
