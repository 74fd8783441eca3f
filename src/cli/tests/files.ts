// Finding report files, and reading them into parts that are small enough to send.

import { statSync } from "node:fs";
import { Refusal } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { count } from "../../common/words.ts";
import { LONGEST_MESSAGE, LONGEST_STACK, type TestCase } from "../../test-results/formats/cases.ts";
import type { FailureStatus } from "../../test-results/formats/dialects.ts";
import { readReportFile } from "../../test-results/formats/read.ts";
import { expandPattern } from "../scan-files.ts";

const USUAL_PLACES = ["**/{*junit*,TEST-*,test-results*}.xml", "**/{test-results,test-reports}/**/*.xml"];
const LARGEST_PART_BYTES = 8 * MIB;

export type Part = { tests: TestCase[]; cut: boolean; unlisted: number; failureStatuses: FailureStatus[] };

/** Returns a test for the files that are written from now on. A leftover says nothing about this commit. */
export function watchReports(patterns: string[]): (path: string) => boolean {
  const before = new Map(findReports(patterns).map((path) => [path, statSync(path).ctimeMs]));
  return (path) => statSync(path).ctimeMs !== before.get(path);
}

export function findReports(patterns: string[]): string[] {
  const expand = (pattern: string): string[] => expandPattern(pattern, "**/*.xml");
  const paths = new Set((patterns.length > 0 ? patterns : USUAL_PLACES).flatMap(expand));
  return [...paths].sort();
}

/** A file that cannot be read is told of, and makes the report count as cut. If none can be, there are no parts. */
export async function* readParts(paths: string[], warn: (message: string) => void): AsyncGenerator<Part> {
  let tests: TestCase[] = [];
  let bytes = 0;
  let cut = false;
  let unlisted = 0;
  const statuses = new Set<FailureStatus>();
  let hasRead = false;
  for (const path of paths) {
    try {
      const reading = readReportFile(Bun.file(path));
      let next = await reading.next();
      for (; !next.done; next = await reading.next()) {
        for (const test of next.value.map(abridge)) {
          if (bytes > LARGEST_PART_BYTES) {
            yield { tests, cut: false, unlisted: 0, failureStatuses: [] };
            tests = [];
            bytes = 0;
          }
          tests.push(test);
          bytes += Buffer.byteLength(JSON.stringify(test));
        }
      }
      const ending = next.value;
      if (ending.isCut) warn(`${path} is cut short or damaged. Only the cases before that point are kept.`);
      if (ending.unlisted > 0) warn(`${path} counts ${count(ending.unlisted, "failure")} that it has no test for.`);
      cut ||= ending.isCut;
      unlisted += ending.unlisted;
      for (const status of ending.failureStatuses) statuses.add(status);
      hasRead = true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      warn(`${path}: ${error.message}`);
      cut = true;
    }
  }
  if (hasRead) yield { tests, cut, unlisted, failureStatuses: [...statuses] };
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
