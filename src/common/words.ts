const ALL_OF = new Intl.ListFormat("en-GB", { type: "conjunction" });
const ONE_OF = new Intl.ListFormat("en-GB", { type: "disjunction" });

export function quote(text: string): string {
  return `"${text}"`;
}

/** `"a", "b" and "c"` */
export function allOf(names: Iterable<string>): string {
  return ALL_OF.format([...names].map(quote));
}

/** `"a", "b" or "c"` */
export function oneOf(names: Iterable<string>): string {
  return ONE_OF.format([...names].map(quote));
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString("en-GB")} ${amount === 1 ? noun : plural}`;
}

export function firstLine(text: string): string {
  return text.trim().split("\n", 1)[0] ?? "";
}

export function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (milliseconds < 9950) return `${(Math.max(milliseconds, 0) / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** The fix for a name that is not among the choices: the likely typo if there is one, otherwise the choices. */
export function suggest(name: string, choices: readonly string[]): string {
  const meant = nearest(name, choices);
  if (meant) return `Did you mean ${quote(meant)}?`;
  return choices.length > 0 ? `Use ${oneOf(choices)}.` : "Remove it.";
}

function nearest(name: string, choices: readonly string[]): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.min(Math.max(2, Math.floor(name.length / 3)), 4) + 1;
  for (const choice of choices) {
    if (Math.abs(choice.length - name.length) >= bestDistance) continue;
    const distance = editDistance(name.toLowerCase().slice(0, 100), choice.toLowerCase().slice(0, 100));
    if (distance < bestDistance) [best, bestDistance] = [choice, distance];
  }
  return best;
}

function editDistance(from: string, to: string): number {
  let previous = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const [row, letter] of [...from].entries()) {
    const current = [row + 1];
    for (const [column, other] of [...to].entries()) {
      const replace = (previous[column] ?? 0) + (letter === other ? 0 : 1);
      current.push(Math.min(replace, (previous[column + 1] ?? 0) + 1, (current[column] ?? 0) + 1));
    }
    previous = current;
  }
  return previous.at(-1) ?? 0;
}
