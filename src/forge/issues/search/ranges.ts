// The values of `comments:>10` and `created:2030-01-01..2030-01-31`. No I/O.
import { DAY, MINUTE, SECOND } from "../../../common/time.ts";

/** From `least`, up to but not including `beyond`. */
export type Range = { least: number; beyond: number };

/** What one value covers. A date covers its whole day. */
export type ReadSpan = (text: string) => Range | undefined;

const EVERYTHING: Range = { least: Number.MIN_SAFE_INTEGER, beyond: Number.MAX_SAFE_INTEGER };

export function parseRange(text: string, read: ReadSpan): Range | undefined {
  const ends = text.split("..");
  if (ends.length === 2) {
    const [from, to] = ends.map((end) => (end === "*" ? EVERYTHING : read(end)));
    return from && to && { least: from.least, beyond: to.beyond };
  }
  const [, comparison, value = ""] = /^([<>]=?)?(.*)$/s.exec(text) ?? [];
  const span = read(value);
  if (!span) return undefined;
  if (comparison === ">") return { ...EVERYTHING, least: span.beyond };
  if (comparison === ">=") return { ...EVERYTHING, least: span.least };
  if (comparison === "<") return { ...EVERYTHING, beyond: span.least };
  if (comparison === "<=") return { ...EVERYTHING, beyond: span.beyond };
  return span;
}

export const readNumber: ReadSpan = (text) => {
  return /^\d{1,9}$/.test(text) ? { least: Number(text), beyond: Number(text) + 1 } : undefined;
};

const TIME =
  /^(?<date>\d{4}-\d\d-\d\d)(?:T(?<clock>\d\d:\d\d)(?<seconds>:\d\d)?(?:\.\d+)?(?<zone>Z|[+-]\d\d:\d\d)?)?$/i;

/** In UTC, unless it has an offset. */
export const readTime: ReadSpan = (text) => {
  const { date = "", clock, seconds, zone = "Z" } = TIME.exec(text)?.groups ?? {};
  const least = Date.parse(`${date}T${clock ?? "00:00"}${seconds ?? ":00"}${zone.toUpperCase()}`);
  // The 30th of February would be read as a day in March.
  if (Number.isNaN(least) || !new Date(date).toISOString().startsWith(date)) return undefined;
  const precision = seconds ? SECOND : MINUTE;
  return { least, beyond: least + (clock ? precision : DAY) };
};
