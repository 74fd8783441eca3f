// What `npm run bench` measures, and the table that it prints.
import { table } from "../../../src/cli/terminal.ts";
import { mapValues } from "../../../src/common/json.ts";
import { median } from "../measure.ts";
import { PAGES } from "./browsing.ts";
import { HEAVY_WORK } from "./waits.ts";

/** A goal's `score` compares our figure with the other side's. `sign` is 1 where a higher score is better. */
function timesBetter(bound) {
  const score = (ours, theirs, unit) => (unit.endsWith("/s") ? ours / theirs : theirs / ours);
  return { bound, score, sign: 1, suffix: "x better" };
}

const timesAsMuch = (bound) => ({ bound, score: (ours, floor) => ours / floor, sign: -1, suffix: "x as much" });
const moreBy = (bound) => ({ bound, score: (ours, floor) => ours - floor, sign: -1, suffix: " ms more" });
const atMost = (bound) => ({ bound, score: (ours) => ours, sign: -1, suffix: " ms" });

/** Each measure's words, its unit and its goal. */
const MEASURES = {
  push: ["Push starts, to job claimed", "ms", timesBetter(10)],
  handover: ["Job reported, to its dependant claimed", "ms", timesBetter(15)],
  matrix: ["200-job matrix, 8 stub runners", "jobs/s", timesBetter(50)],
  idle: ["Server CPU with 200 idle runners", "% of a core", timesBetter(50)],
  log: ["Log ingest", "lines/s", timesBetter(12)],
  page: ["Runs page, 30 runs", "requests/s", timesBetter(20)],
  api: ["Runs API, 30 runs", "requests/s", timesBetter(15)],
  start: ["Start to first 200", "ms", timesBetter(5)],
  memory: ["Idle memory", "MiB", timesBetter(2)],
  steps: ["exec, 100 trivial steps", "ms", timesBetter(2)],
  lines: ["exec, 200,000 log lines", "ms", timesBetter(5)],
  ...mapValues(PAGES, ([words]) => [`Browsing: ${words}`, "ms", timesBetter(2)]),
  green: ["Push to green, beside a bare shell", "ms", moreBy(300)],
  save: ["Saving a 1 GB cache, beside tar and zstd", "ms", timesAsMuch(1.5)],
  restore: ["Restoring it", "ms", timesAsMuch(1.5)],
  stored: ["The disk that it takes", "MiB", timesAsMuch(1.01)],
  ...mapValues(HEAVY_WORK, (words) => [`Longest wait during ${words}`, "ms", atMost(100)]),
};

function figure(value) {
  return Number.isFinite(value) ? value.toLocaleString("en-GB", { maximumSignificantDigits: 3 }) : "";
}

/** A run is `{ ours, theirs }`, with figures by measure. A goal is met or missed by the median of the runs' scores. */
export function tableOf(runs) {
  const measured = Object.entries(MEASURES).filter(([key]) => key in runs[0].ours);
  const rows = measured.map(([key, [words, unit, { bound, score, sign, suffix }]]) => {
    const medians = ["ours", "theirs"].map((side) => figure(median(runs.map((run) => run[side][key]))));
    const scores = runs.map(({ ours, theirs }) => score(ours[key], theirs[key], unit));
    if (scores.some(Number.isNaN)) return [`${words} (${unit})`, ...medians];
    const worst = sign * Math.min(...scores.map((each) => sign * each));
    const verdict = sign * median(scores) >= sign * bound ? "met" : "MISSED";
    return [`${words} (${unit})`, ...medians, figure(median(scores)), figure(worst), bound + suffix, verdict];
  });
  return table([["", "reviewos", "beside", "median", "worst", "goal", ""], ...rows]);
}
