// What particular tools mean by their JUnit XML.

export type Element = { name: string; attributes: Record<string, string> };

/** Parts of a suite's name that change from one run to the next, and so cannot be part of a test's identity. */
const UNSTABLE_PARTS = [
  // unittest-xml-reporting adds the time.
  /-\d{14}$/,
  // PHPUnit names its outermost suite after the path of its settings, or after how it was started.
  /^(.*\.xml(\.dist)?|CLI Arguments)$/,
  // parallel_tests numbers RSpec's processes.
  /(?<=^rspec)\d+$/,
  // Karma gives the browser's version.
  /(?<=^(?:Chrom|Firefox|Safari|Edge|Headless)[A-Za-z ]{0,20}) [\d.]+(?= \()/,
];

export function stableName(suite: string): string {
  return UNSTABLE_PARTS.reduce((name, part) => name.replace(part, ""), suite);
}

/** CTest fails for these, and yet writes them as skipped. */
const COULD_NOT_RUN = /^(Unable to find executable|Required Files Missing|Fixture dependency failed|Failed to start)/;

export function isFailureToRun(test: Element, skipped: Element): boolean {
  return test.attributes.status === "notrun" && COULD_NOT_RUN.test(skipped.attributes.message ?? "");
}

/** The status by which a tool says that tests failed and nothing else did. Mocha's is their number. */
export type FailureStatus = number | "count";

export const NEXTEST_STATUS = 100;

/** Undefined if the element shows no tool that departs from the usual status, which is 1. */
export function failureStatusOf({ name, attributes }: Element): FailureStatus | undefined {
  if (name !== "testcase") {
    if (attributes.name === "nextest-run") return NEXTEST_STATUS;
    return attributes.name === "Mocha Tests" ? "count" : undefined;
  }
  const isCtest = attributes.status === "fail";
  const isExUnit = attributes.classname?.startsWith("Elixir.");
  const isPhpUnit = attributes.assertions !== undefined && attributes.file?.endsWith(".php");
  if (isCtest) return 8;
  return isExUnit || isPhpUnit ? 2 : undefined;
}
