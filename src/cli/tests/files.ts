// Finding report files, and reading them into parts that are small enough to send.
import { statSync } from "node:fs";
import { Refusal } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { LONGEST_MESSAGE, LONGEST_STACK, type TestCase } from "../../suites/formats/cases.ts";
import { readReportFile } from "../../suites/formats/read.ts";

const USUAL_PLACES = ["**/{*junit*,TEST-*,test-results*}.xml", "**/{test-results,test-reports}/**/*.xml"];
const LARGEST_PART_BYTES = 8 * MIB;
// Some file systems keep times to the second, or two.
const CLOCK_SLACK = 2000;

export type Part = { tests: TestCase[]; cut: boolean };

/** A report from before the command started is a leftover, and says nothing about this commit. */
export function findReports(patterns: string[], since = 0): string[] {
  const expand = (pattern: string): string[] => {
    const found = statSync(pattern, { throwIfNoEntry: false });
    if (found?.isFile()) return [pattern];
    const paths = new Bun.Glob(found ? `${pattern.replace(/\/$/, "")}/**/*.xml` : pattern).scanSync();
    return [...paths].filter((path) => !path.includes("node_modules/"));
  };
  const paths = new Set((patterns.length > 0 ? patterns : USUAL_PLACES).flatMap(expand));
  return [...paths].filter((path) => statSync(path).mtimeMs >= since - CLOCK_SLACK).sort();
}

/** A file that cannot be read is told of, and makes the report count as cut. If none can be, there are no parts. */
export async function* readParts(paths: string[], warn: (message: string) => void): AsyncGenerator<Part> {
  let tests: TestCase[] = [];
  let bytes = 0;
  let cut = false;
  let hasRead = false;
  for (const path of paths) {
    try {
      const reading = readReportFile(Bun.file(path));
      let next = await reading.next();
      for (; !next.done; next = await reading.next()) {
        for (const test of next.value.map(abridge)) {
          if (bytes > LARGEST_PART_BYTES) {
            yield { tests, cut: false };
            tests = [];
            bytes = 0;
          }
          tests.push(test);
          bytes += Buffer.byteLength(JSON.stringify(test));
        }
      }
      if (next.value) warn(`${path} is cut short or damaged. Only the cases before that point are kept.`);
      cut ||= next.value;
      hasRead = true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      warn(`${path}: ${error.message}`);
      cut = true;
    }
  }
  if (hasRead) yield { tests, cut };
}

/** More than the server keeps, so that it masks a secret before anything cuts it in half. */
function abridge(test: TestCase): TestCase {
  return {
    ...test,
    message: test.message?.slice(0, LONGEST_MESSAGE + LONGEST_STACK),
    stack: test.stack?.slice(0, 2 * LONGEST_STACK),
  };
}

/** For cases that are all in memory already. */
export function inParts(tests: TestCase[]): TestCase[][] {
  let bytes = 0;
  const parts = Map.groupBy(tests, (test) => {
    bytes += Buffer.byteLength(JSON.stringify(test));
    return Math.floor(bytes / LARGEST_PART_BYTES);
  });
  return [...parts.values()];
}
