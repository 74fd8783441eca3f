// Marking the words that differ between a removed line and the added line that replaced it.

const LONGEST_LINE = 1000;
const MOST_EDITS = 40;
const MOST_PAIRS = 1500;
// Lines that have less than this in common were rewritten, and marks would only be noise.
const LEAST_SHARED = 0.4;

const TOKEN = /[\p{L}\p{N}\p{M}_]+|\s+|./gsu;
const HTML_UNIT = /<[^>]*>|&[^;]*;|./gs;

/** `html` is the text, escaped and coloured. */
export type ColouredLine = { text: string; html: string };
/** Returns the HTML of both. */
export type WordMarker = (removed: ColouredLine, added: ColouredLine) => [string, string];

/** One marker serves one page, whose work it bounds. */
export function createWordMarker(): WordMarker {
  let pairs = MOST_PAIRS;
  return (removed, added) => {
    const isAffordable = pairs-- > 0 && Math.max(removed.text.length, added.text.length) <= LONGEST_LINE;
    const changed = isAffordable ? changedCharacters(removed.text, added.text) : undefined;
    return changed
      ? [mark(removed.html, changed.removed), mark(added.html, changed.added)]
      : [removed.html, added.html];
  };
}

/** For each character of either line, whether it is in a word that the other lacks. */
function changedCharacters(before: string, after: string): { removed: boolean[]; added: boolean[] } | undefined {
  // Loaded when the first page needs it, which keeps it out of the server's start-up.
  const { diffArrays }: typeof import("diff") = require("diff");
  const parts = diffArrays<string>(before.match(TOKEN) ?? [], after.match(TOKEN) ?? [], { maxEditLength: MOST_EDITS });
  if (!parts) return undefined;
  const [removed, added]: [boolean[], boolean[]] = [[], []];
  let shared = 0;
  for (const part of parts) {
    const text = part.value.join("");
    if (!part.added) removed.push(...Array(text.length).fill(part.removed));
    if (!part.removed) added.push(...Array(text.length).fill(part.added));
    if (!part.added && !part.removed) shared += text.trim().length;
  }
  return shared >= LEAST_SHARED * Math.min(before.trim().length, after.trim().length) ? { removed, added } : undefined;
}

/** A mark ends before any tag and starts again after it, so that it nests with the colours. */
function mark(html: string, isChanged: boolean[]): string {
  let position = 0;
  let isOpen = false;
  const marked = html.replace(HTML_UNIT, (unit) => {
    const wasOpen = isOpen;
    isOpen = !unit.startsWith("<") && isChanged[position++] === true;
    if (isOpen === wasOpen) return unit;
    return (isOpen ? "<mark>" : "</mark>") + unit;
  });
  return isOpen ? `${marked}</mark>` : marked;
}
