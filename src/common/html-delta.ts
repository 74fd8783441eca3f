// What changed between two drawings of a page. The server works it out and the browser applies it.

/** The parts of the new text, in order: text that is new, or the start and end of a stretch of the old. */
export type Delta = (string | [start: number, end: number])[];

const BEFORE_A_TAG = /(?=<[a-z])/;
// A shorter piece, such as a bare tag, is found in many places and says nothing of where the old text resumes.
const SHORTEST_LANDMARK = 24;

export function deltaBetween(before: string, after: string): Delta {
  const landmarks = landmarksOf(before);
  const delta: Delta = [];
  let position = 0;
  for (const piece of after.split(BEFORE_A_TAG)) {
    const start = before.startsWith(piece, position) ? position : landmarks.get(piece);
    const last = delta.at(-1);
    if (start === undefined) {
      if (typeof last === "string") delta[delta.length - 1] = last + piece;
      else delta.push(piece);
      // Most often it stands in the place of one old piece, and what follows is the same again.
      position = nextTag(before, position);
      continue;
    }
    position = start + piece.length;
    if (Array.isArray(last) && last[1] === start) last[1] = position;
    else delta.push([start, position]);
  }
  return delta;
}

export function applyDelta(before: string, delta: Delta): string {
  return delta.map((part) => (typeof part === "string" ? part : before.slice(...part))).join("");
}

/** Where each piece first appears. */
function landmarksOf(text: string): Map<string, number> {
  const landmarks = new Map<string, number>();
  let position = 0;
  for (const piece of text.split(BEFORE_A_TAG)) {
    if (piece.length >= SHORTEST_LANDMARK && !landmarks.has(piece)) landmarks.set(piece, position);
    position += piece.length;
  }
  return landmarks;
}

function nextTag(text: string, after: number): number {
  const tag = /<[a-z]/g;
  tag.lastIndex = after + 1;
  return tag.exec(text)?.index ?? text.length;
}
