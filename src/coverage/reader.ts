// From an upload to what is stored. This runs in a process of its own: see `readOffThread`.
import { refuse } from "../common/refusal.ts";
import { count, shortSha } from "../common/words.ts";
import { knownPathsIn } from "../forge/reported-paths.ts";
import { readSourceFiles } from "../results/fixes/source-files.ts";
import { BUNDLE_START, type NamedReading, readBundle } from "./formats/bundle.ts";
import { readCoverageFile } from "./formats/read.ts";
import { excerpt, ParsedReport } from "./formats/reading.ts";
import { type CoveredFiles, sumTotals, type Totals, totalsOf } from "./lines.ts";
import { pack } from "./packing.ts";
import { mapPaths, type WorkingFolders } from "./paths.ts";

const MOST_WARNINGS = 20;
const MOST_FILES_COMPARED = 200;

/** `directory` is the repository's. `file` is where a report that is sent as the tool wrote it was. */
export type ReaderOptions = WorkingFolders & { directory: string; commit: string; file?: string };

/** `packed` is in base64. */
export type ReadCoverage = Totals & { files: number; warnings: string[]; packed: string };

export async function* readUpload(bytes: Buffer, options: ReaderOptions): AsyncGenerator<ReadCoverage> {
  const reports = await readReports(bytes, options);
  const known = await knownPathsIn(options.directory, options.commit);
  const merged = new ParsedReport("lcov");
  const warnings: string[] = [];
  for (const report of reports) {
    const paths = mapPaths(known, report, options);
    const unmatched: string[] = [];
    for (const file of report.reading.files.values()) {
      const path = paths.get(file.path);
      if (path) merged.addFile({ ...file, path });
      else unmatched.push(file.path);
    }
    if (unmatched.length > 0) warnings.push(describeUnmatched(report, unmatched, options.commit));
  }
  const { files } = merged;
  if (files.size === 0) {
    const advice = "Have the tool write paths from the top of the repository, and check that this commit was tested.";
    refuse("invalid", `${warnings[0] ?? "The upload has no report."} ${advice}`);
  }
  warnings.unshift(...(await describeStale(files, options)));
  const totals = sumTotals(files.values().map(totalsOf));
  yield { ...totals, files: files.size, warnings: warnings.slice(0, MOST_WARNINGS), packed: pack(files).toBase64() };
}

async function readReports(bytes: Buffer, { file = "" }: ReaderOptions): Promise<NamedReading[]> {
  if (bytes.toString("utf8", 0, BUNDLE_START.length) === BUNDLE_START) return readBundle(bytes.toString());
  return [{ file, reading: await readCoverageFile(new Blob([bytes as Buffer<ArrayBuffer>])) }];
}

function describeUnmatched({ file, reading }: NamedReading, unmatched: string[], commit: string): string {
  const report = file ? excerpt(file) : "the report";
  const example = excerpt(unmatched[0] as string, 200);
  const target = `exactly one file of commit ${shortSha(commit)}`;
  if (unmatched.length === reading.files.size)
    return `No path in ${report} matches ${target}. Its first is ${example}.`;
  const tally = `${count(unmatched.length, "path")} of ${reading.files.size.toLocaleString("en-GB")}`;
  return `Left out ${tally} in ${report}, such as ${example}, for not matching ${target}.`;
}

/** Lines past the end of a file give away a report of another commit. Some tools count one after the last break. */
async function describeStale(files: CoveredFiles, { directory, commit }: ReaderOptions): Promise<string[]> {
  const sample = [...files.keys()].slice(0, MOST_FILES_COMPARED);
  for await (const { path, lines } of readSourceFiles(directory, commit, sample)) {
    const last = files.get(path)?.lines.length ?? 0;
    if (last <= lines.length + 1) continue;
    const found = `The report measures line ${last} of ${excerpt(path, 200)}, which has ${count(lines.length, "line")}.`;
    return [`${found} It may be of another commit than ${shortSha(commit)}, or of code that was compiled from this.`];
  }
  return [];
}
