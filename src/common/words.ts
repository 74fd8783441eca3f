import { distance } from "fastest-levenshtein";

const LONGEST_NAME_COMPARED = 100;

export function quote(text: string): string {
  return `"${text}"`;
}

/** `"a", "b" and "c"` */
export function allOf(names: Iterable<string>): string {
  return listOf(names, "conjunction");
}

/** `"a", "b" or "c"` */
export function oneOf(names: Iterable<string>): string {
  return listOf(names, "disjunction");
}

/** Each is made when it is needed: the first use of Intl takes milliseconds, and most commands have none. */
const listFormats = new Map<Intl.ListFormatType, Intl.ListFormat>();

function listOf(names: Iterable<string>, type: Intl.ListFormatType): string {
  const format = listFormats.getOrInsertComputed(type, () => new Intl.ListFormat("en-GB", { type }));
  return format.format([...names].map(quote));
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString("en-GB")} ${amount === 1 ? noun : plural}`;
}

/** A share from 0 to 1. It never rounds to all or nothing unless it is. */
export function percent(share: number | null): string {
  if (share === null || Number.isNaN(share)) return "–";
  if (share > 0 && share < 0.001) return "<0.1%";
  // Only all of something is 100%.
  const tenths = Math.min(Math.round(share * 1000), share < 1 ? 999 : Number.POSITIVE_INFINITY);
  return `${tenths / 10}%`;
}

export function firstLine(text: string): string {
  return text.trim().split("\n", 1)[0] ?? "";
}

/** A cut never leaves half of a character. */
export function clipped(text: string, longest: number): string {
  return (text.length > longest ? `${text.slice(0, longest)}…` : text).toWellFormed();
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

/** The fix for a name that is not among the choices: the likely typo if there is one, otherwise the choices. */
export function suggest(name: string, choices: readonly string[]): string {
  const meant = nearest(name, choices);
  if (meant) return `Did you mean ${quote(meant)}?`;
  return choices.length > 0 ? `Use ${oneOf(choices)}.` : "Remove it.";
}

/** A longer name may be further from what was meant, up to four edits. */
function nearest(name: string, choices: readonly string[]): string | undefined {
  const mostEdits = Math.min(Math.max(2, Math.floor(name.length / 3)), 4);
  const comparable = (text: string): string => text.slice(0, LONGEST_NAME_COMPARED).toLowerCase();
  const near = choices
    .filter((choice) => Math.abs(choice.length - name.length) <= mostEdits)
    .map((choice) => ({ choice, edits: distance(comparable(name), comparable(choice)) }))
    .filter(({ edits }) => edits <= mostEdits);
  return near.sort((a, b) => a.edits - b.edits)[0]?.choice;
}

/** `src/cart.js:12` */
export function placeText({ path, line }: { path: string; line?: number | null }): string {
  return line ? `${path}:${line}` : path;
}
