// What `reviewos coverage report` sends: the reports that it has read, at about a byte for each line. It is lines of
// JSON, in which each report's heading is followed by its files.
import * as v from "valibot";
import { parseJson } from "../../common/parse-json.ts";
import { refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { BRANCHES_OF_LINE } from "../branches.ts";
import { HIGHEST_LINE } from "../limits.ts";
import { FileTally, LINE_MARKS } from "../lines.ts";
import { COVERAGE_FORMATS, ParsedReport, refuseAsCut } from "./reading.ts";

export const BUNDLE_START = '"reviewos coverage 1"\n';
const BUNDLE_END = '"end"';
const MOST_ROOTS = 1000;

/** `file` is where the report was, from the top of the checkout if it was in one. */
export type NamedReading = { file: string; reading: ParsedReport };

const Heading = v.object({
  file: v.string(),
  format: v.picklist(COVERAGE_FORMATS),
  roots: v.pipe(v.array(v.string()), v.maxLength(MOST_ROOTS)),
});

const File = v.object({
  path: v.string(),
  lines: v.pipe(v.string(), v.maxLength(HIGHEST_LINE), v.regex(LINE_MARKS)),
  branches: v.pipe(
    v.string(),
    v.check((text) => text === "" || text.split(" ").every((entry) => BRANCHES_OF_LINE.test(entry)), "is malformed"),
  ),
});

export function writeBundle(reports: NamedReading[]): Blob {
  const rows = reports.flatMap(({ file, reading: { format, roots, files } }) => {
    return [{ file, format, roots: roots.slice(0, MOST_ROOTS) }, ...files.values()];
  });
  return new Blob([BUNDLE_START, ...rows.map((row) => `${JSON.stringify(row)}\n`), BUNDLE_END]);
}

export function readBundle(text: string): NamedReading[] {
  const rows = text.slice(BUNDLE_START.length).split("\n");
  if (rows.pop() !== BUNDLE_END) refuseAsCut("the upload lacks its end");
  const reports: NamedReading[] = [];
  for (const row of rows) {
    const parsed = parseJson(row, "The report");
    if (v.is(Heading, parsed)) {
      const reading = new ParsedReport(parsed.format);
      reading.roots.push(...parsed.roots);
      reports.push({ file: parsed.file, reading });
      continue;
    }
    const file = validate(File, parsed);
    const tally = new FileTally(file.path);
    tally.addFile(file);
    (reports.at(-1) ?? refuse("invalid", "The upload has a file before any report.")).reading.add(tally);
  }
  return reports;
}
