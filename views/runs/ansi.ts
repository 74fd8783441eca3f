import {
  type Color,
  createAnsiSequenceParser,
  createColorPalette,
  namedColors,
  type ParseToken,
} from "ansi-sequence-parser";

/** The sixteen basic colours are classes. The others are `#rrggbb`, since a page may have no style attributes. */
export type Span = { text: string; classes: string; colour?: string; background?: string };

const ESCAPE = "\u001b";
const STYLE_SEQUENCE = new RegExp(`${ESCAPE}\\[([\\d;:]*)m`);
// Past this a line is one that sets a colour for each character, and the rest of it stays in the last.
const MOST_SPANS = 500;
const LEAST_BRIGHTNESS = 130;
const PALETTE = createColorPalette();

/** Splits each line of one step at its colour codes, in order: a colour lasts until something ends it. */
export function createPainter(): (line: string) => Span[] {
  const parser = createAnsiSequenceParser();
  return (line) => {
    // A progress bar redraws its line after a carriage return, and only the last drawing matters.
    const drawings = line.split("\r").map((drawing) => parser.parse(withOnlyStyles(drawing)));
    const tokens = drawings.findLast((drawing) => drawing.length > 0) ?? [];
    const rest = tokens.splice(MOST_SPANS).map(({ value }) => value);
    return [...tokens.map(toSpan), ...(rest.length > 0 ? [{ text: rest.join(""), classes: "" }] : [])];
  };
}

/** The parser knows no other sequence, no codes with colons, and not that an empty code is a reset. */
function withOnlyStyles(text: string): string {
  if (!text.includes(ESCAPE)) return text;
  const parts = text.split(STYLE_SEQUENCE).map((part, index) => {
    if (index % 2 === 0) return Bun.stripANSI(part).replaceAll(ESCAPE, "");
    const codes = part.split(";").map((code) => (/^[34]8:/.test(code) ? code.replace(/:+/g, ";") : code || "0"));
    return `${ESCAPE}[${codes.join(";")}m`;
  });
  return parts.join("");
}

function toSpan({ value: text, foreground, background, decorations }: ParseToken): Span {
  const [ink, paper] = [foreground, background].map(resolve);
  const names: (string | number)[] = [...decorations];
  if (typeof ink === "number") names.push(ink);
  if (typeof paper === "number") names.push(`on-${paper}`);
  return {
    text,
    classes: names.map((name) => `ansi-${name}`).join(" "),
    colour: typeof ink === "string" ? readableOn(paper, ink) : undefined,
    background: typeof paper === "string" ? paper : undefined,
  };
}

/** One of the eight colours that the stylesheet has, bright or not, or else an exact one. */
function resolve(colour: Color | null): number | string | undefined {
  if (!colour) return undefined;
  if (colour.type === "named") return namedColors.indexOf(colour.name) % 8;
  if (colour.type === "table" && colour.index < namedColors.length) return colour.index % 8;
  return PALETTE.value(colour);
}

/** The log's own background is dark, so a dark colour on it is mixed with white. */
function readableOn(paper: number | string | undefined, ink: string): string {
  const { r, g, b } = Bun.color(ink, "{rgb}") ?? { r: 255, g: 255, b: 255 };
  const brightness = 0.3 * r + 0.59 * g + 0.11 * b;
  if (paper !== undefined || brightness >= LEAST_BRIGHTNESS) return ink;
  const share = (LEAST_BRIGHTNESS - brightness) / (255 - brightness);
  const lightened = [r, g, b].map((part) => Math.round(part + (255 - part) * share));
  return `#${Buffer.from(lightened).toString("hex")}`;
}
