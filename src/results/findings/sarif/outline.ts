// Parsed whole, a log takes ten times its size in memory. So its results are set aside as bytes, to be parsed one by one.

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
const RESULTS_KEY = '"results"';
/** Inside the log, its list of runs, and one run. */
const RUN_DEPTH = 3;

/** `rest` is the log with each list of results written as `[N]`. `lists[N]` has where its brackets and commas were. */
export type Outline = { rest: string; lists: number[][]; isCutOff: boolean };

/** It checks nothing. Every byte ends up in `rest` or in a result, and so is parsed as JSON in the end. */
export function outlineOf(log: Buffer): Outline {
  const lists: number[][] = [];
  let list: number[] | undefined;
  let rest = "";
  let copied = 0;
  let depth = 0;
  let followsKey = false;
  for (let at = 0; at < log.length; at++) {
    const byte = log[at];
    if (byte === QUOTE) {
      const start = at;
      for (at++; at < log.length && log[at] !== QUOTE; at++) if (log[at] === BACKSLASH) at++;
      followsKey = depth === RUN_DEPTH && log.toString("latin1", start, at + 1) === RESULTS_KEY;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (followsKey && byte === OPEN_LIST) list = [at];
      followsKey = false;
      depth++;
    } else if (byte === COMMA) {
      followsKey = false;
      if (depth === RUN_DEPTH + 1) list?.push(at);
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      depth--;
      if (!list || depth !== RUN_DEPTH) continue;
      rest += `${log.toString("utf8", copied, list[0])}[${lists.length}`;
      copied = at;
      lists.push([...list, at]);
      list = undefined;
    }
  }
  return { rest: rest + log.toString("utf8", copied), lists, isCutOff: depth > 0 };
}

/** The text of each item of one of those lists. */
export function* itemsOf(log: Buffer, bounds: number[]): Generator<string> {
  for (let index = 1; index < bounds.length; index++) {
    const text = log.toString("utf8", (bounds[index - 1] as number) + 1, bounds[index]);
    if (bounds.length > 2 || text.trim() !== "") yield text;
  }
}
