// Coverage in a terminal.
import { count } from "../../common/words.ts";
import {
  comparisonOf,
  describePatch,
  describeRange,
  describeTotals,
  NOT_REPORTED,
  remarksOn,
} from "../../coverage/words.ts";
import type { CoverageSummary, FileLines } from "../../operations/coverage/shapes.ts";

const MOST_FILES_LISTED = 20;
const MOST_RANGES_LISTED = 20;

export function describeCoverage(summary: CoverageSummary): string {
  const { project, patch, files } = summary;
  if (!project || !patch) return NOT_REPORTED;
  const lacking = files.filter(({ lines }) => lines.uncovered.length + lines.partial.length > 0);
  const listed = lacking
    .slice(0, MOST_FILES_LISTED)
    .map((file) => `  ${file.path}: ${describeGaps(file, MOST_RANGES_LISTED)}`);
  return [
    `Coverage of changed lines: ${describePatch(patch)}`,
    ...listed,
    ...(lacking.length > listed.length ? [`  and ${count(lacking.length - listed.length, "more file")}`] : []),
    `Coverage of the project: ${describeTotals(project)}${comparisonOf(summary)}`,
    ...remarksOn(summary),
  ].join("\n");
}

/** `not covered 6–7, 11; partly covered 5` */
export function describeGaps({ lines }: FileLines, most = Infinity): string {
  const gaps = { "not covered": lines.uncovered, "partly covered": lines.partial };
  const parts = Object.entries(gaps).flatMap(([label, ranges]) => {
    const shown = ranges.slice(0, most).map(describeRange).join(", ");
    return ranges.length > 0 ? `${label} ${shown}${ranges.length > most ? ", …" : ""}` : [];
  });
  return parts.join("; ");
}
