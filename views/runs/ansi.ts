export type Span = { text: string; classes: string };

type Style = { colour?: number; bold?: boolean; dim?: boolean; italic?: boolean; underline?: boolean };

const ESCAPE = "\u001b";
const STYLE_SEQUENCE = new RegExp(`${ESCAPE}\\[([\\d;]*)m`);

const SWITCHES: Record<number, Style> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  39: { colour: undefined },
};

/** Splits a line at its colour codes. Styles become classes, and every other escape sequence is dropped. */
export function parseAnsi(line: string): Span[] {
  if (!line.includes(ESCAPE)) return [{ text: line, classes: "" }];
  const spans: Span[] = [];
  let style: Style = {};
  for (const [index, part] of line.split(STYLE_SEQUENCE).entries()) {
    if (index % 2 === 1) style = applyCodes(style, part.split(";").map(Number));
    else if (part) spans.push({ text: Bun.stripANSI(part).replaceAll(ESCAPE, ""), classes: classesOf(style) });
  }
  return spans;
}

function applyCodes(before: Style, codes: number[]): Style {
  let style = before;
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    if (code === 38 || code === 48) {
      // 256-colour and true-colour codes bring parameters. Only the sixteen basic colours have a class.
      const [mode, number = 16] = codes.splice(0, codes[0] === 5 ? 2 : 4);
      if (code === 38) style = { ...style, colour: mode === 5 && number < 16 ? number % 8 : undefined };
    } else if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) style = { ...style, colour: code % 10 };
    else style = code === 0 ? {} : { ...style, ...SWITCHES[code] };
  }
  return style;
}

function classesOf({ colour, ...switches }: Style): string {
  const names = Object.entries(switches).flatMap(([name, isOn]) => (isOn ? [name] : []));
  return [...names, ...(colour === undefined ? [] : [colour])].map((name) => `ansi-${name}`).join(" ");
}
