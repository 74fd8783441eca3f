import { expect, test } from "bun:test";
import { HOUR, MINUTE } from "../../src/common/time.ts";
import { labelledColumns, movingAverage, ticksUpTo } from "../../views/components/chart-scale.ts";

test.each([
  [0, "number", 1, [0]],
  [2, "number", 1, [0, 1, 2]],
  [40, "number", 1, [0, 10, 20, 30, 40]],
  [41, "number", 1, [0, 20, 40, 60]],
  [0.03, "number", 0.1, [0, 0.1]],
  [700, "milliseconds", 0, [0, 200, 400, 600, 800]],
  [50 * MINUTE, "milliseconds", 0, [0, 15, 30, 45, 60].map((minutes) => minutes * MINUTE)],
  [70 * HOUR, "milliseconds", 0, [0, 20, 40, 60, 80].map((hours) => hours * HOUR)],
])("an axis up to %d (%s) is marked at round values", (highest, unit, finestStep, ticks) => {
  expect(ticksUpTo(highest, unit, finestStep)).toEqual(ticks);
});

test("the newest column always has its date", () => {
  expect([1, 7, 30].map((length) => labelledColumns(length, 4))).toEqual([[0], [0, 2, 4, 6], [9, 19, 29]]);
});

test("an average passes over days on which nothing was measured", () => {
  expect(movingAverage([2, 4, null, null, 0], 2)).toEqual([null, 3, 4, null, 0]);
});
