// `reviewos coverage report`. It reads the reports where they are, and sends the server only their lines.
import { relative, resolve } from "node:path";
import { Refusal, refuse } from "../../common/refusal.ts";
import { byteSize } from "../../common/sizes.ts";
import { count, oneOf } from "../../common/words.ts";
import { type NamedReading, writeBundle } from "../../coverage/formats/bundle.ts";
import { readCoverageFile } from "../../coverage/formats/read.ts";
import { NotCoverage, type ParsedReport } from "../../coverage/formats/reading.ts";
import { LARGEST_COVERAGE_BYTES } from "../../coverage/limits.ts";
import { sumTotals, totalsOf } from "../../coverage/lines.ts";
import { describeTotals } from "../../coverage/words.ts";
import type { CoverageReceipt } from "../../operations/coverage/shapes.ts";
import type { Connection } from "../api-client.ts";
import { askGit, type Subject, sendReport } from "../client/destination.ts";
import type { Printed } from "../output.ts";
import { harmless, warn } from "../terminal.ts";
import { findCoverageReports, USUAL_EXAMPLES } from "./files.ts";

export const REQUIREMENTS = ["all", "any", "none"] as const;

export type ReportOptions = Connection &
  Subject & { key?: string; exclude?: string[]; dryRun?: boolean; require?: (typeof REQUIREMENTS)[number] };

const FORMAT_NAMES = { lcov: "LCOV", cobertura: "Cobertura", clover: "Clover", jacoco: "JaCoCo", go: "Go" };

/** What can be read is sent even if something else cannot, but the command then fails. */
export async function reportCoverage(places: string[], options: ReportOptions): Promise<Printed | undefined> {
  const { found, missing } = findCoverageReports(places.length > 0 ? places : ["."], options.exclude);
  if (found.length === 0 || (missing.length > 0 && options.require === "all")) {
    const where = places.length > 0 ? `at ${oneOf(missing)}` : `under a name such as ${USUAL_EXAMPLES}`;
    const advice = "Have the tests write LCOV, Cobertura, Clover, JaCoCo or a Go profile first, and name that file.";
    warn(`No coverage report was found ${where}. ${advice}`);
    if (options.require !== "none") process.exitCode = 1;
    if (found.length === 0) return undefined;
  }

  const checkout = await askGit("rev-parse", "--show-toplevel");
  const inCheckout = (path: string): string => relative(checkout ?? ".", resolve(path));
  const reports: NamedReading[] = [];
  const lines: string[] = [];
  for (const { path, isNamed } of found) {
    try {
      const reading = await readCoverageFile(Bun.file(path));
      reports.push({ file: inCheckout(path), reading });
      lines.push(`${path}: ${describeReading(reading)}`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      warn(`${path}: ${error.message}`);
      if (isNamed || !(error instanceof NotCoverage)) process.exitCode = 1;
    }
  }
  if (reports.length === 0) {
    warn("No coverage was recorded.");
    if (options.require !== "none") process.exitCode = 1;
    return undefined;
  }
  if (options.dryRun) return { data: { reports: lines }, text: harmless([...lines, "Nothing was sent."].join("\n")) };

  const bundle = writeBundle(reports);
  if (bundle.size > LARGEST_COVERAGE_BYTES) {
    const sizes = `${byteSize(bundle.size)}, over the limit of ${byteSize(LARGEST_COVERAGE_BYTES)}`;
    refuse("too_large", `The reports' lines come to ${sizes}. Send them with several commands, which are merged.`);
  }
  const sha = await askGit("rev-parse", "--verify", "HEAD");
  const fields = { key: options.key, sha, checkout, folder: inCheckout(".") };
  const receipt = await sendReport<CoverageReceipt>(options, "coverage/report", fields, bundle);
  receipt.warnings.forEach(warn);
  const recorded = `Recorded ${describeTotals(receipt)} in ${count(receipt.files, "file")}: ${receipt.url}`;
  return { data: receipt, text: harmless([...lines, recorded].join("\n")) };
}

function describeReading({ format, files, statements }: ParsedReport): string {
  const inLines = describeTotals(sumTotals(files.values().map(totalsOf)));
  return `${FORMAT_NAMES[format]}, ${inLines}${statements ? `, or ${describeTotals(statements, "statement")}` : ""}`;
}
