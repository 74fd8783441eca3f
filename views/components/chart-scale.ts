// The arithmetic of a chart: where its axes are marked, and its trend line.
import { HOUR, MINUTE, SECOND } from "../../src/common/time.ts";

export type Unit = "number" | "milliseconds";

const MOST_STEPS = 4;
const TIME_STEPS = [
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
];

/** Round values from 0 to the first that is no less than `highest`. */
export function ticksUpTo(highest: number, unit: Unit, finestStep = 0): number[] {
  if (highest <= 0) return [0];
  const step = stepOfAtLeast(Math.max(highest / MOST_STEPS, finestStep), unit);
  return Array.from({ length: Math.ceil(highest / step - 1e-9) + 1 }, (_, index) => index * step);
}

function stepOfAtLeast(least: number, unit: Unit): number {
  if (unit === "milliseconds" && least > SECOND / 2) {
    return TIME_STEPS.find((step) => step >= least) ?? roundUp(least / HOUR) * HOUR;
  }
  return roundUp(least);
}

/** To 1, 2 or 5 times a power of ten. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/** Up to `most` evenly spaced columns, of which the last is one. */
export function labelledColumns(length: number, most: number): number[] {
  const stride = Math.max(Math.ceil((length - 1) / (most - 1)), 1);
  return Array.from({ length }, (_, index) => index).filter((index) => (length - 1 - index) % stride === 0);
}

/** The mean of each value and those before it, `span` in all. Null until there are so many, or if none was measured. */
export function movingAverage(values: (number | null)[], span: number): (number | null)[] {
  return values.map((_, index) => {
    const measured =
      index + 1 < span ? [] : values.slice(index + 1 - span, index + 1).filter((value) => value !== null);
    return measured.length > 0 ? measured.reduce((sum, value) => sum + value, 0) / measured.length : null;
  });
}
