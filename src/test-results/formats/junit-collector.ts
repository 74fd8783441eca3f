// Turns the elements of a JUnit report into cases.
import { type Ending, LONGEST_MILLISECONDS, LONGEST_NAME, OUTSIDE_ANY_TEST, type TestCase } from "./cases.ts";
import { type Element, type FailureStatus, failureStatusOf, isFailureToRun, stableName } from "./dialects.ts";

export const SUITES = ["testsuites", "testsuite"];
const FAILURES = ["failure", "error"];
/** Surefire's and nextest's records of one more try: of a test that passed in the end, and of one that never did. */
const FLAKES = ["flakyFailure", "flakyError"];
const RERUNS = ["rerunFailure", "rerunError"];
const FAILED_STATUS = /^(fail|failed|failure|error|errored|broken|crashed|timeout|timedout)$/i;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rb|php|exs|lua|dart|bats|feature)$/;
const MOST_TAGS = 20;
// Far more than is stored, so that a secret is masked before it can be cut in half.
const LONGEST_TEXT = 100_000;

type OpenCase = {
  element: Element;
  test: TestCase;
  /** The element whose text is the stack. */
  failure?: Element;
  /** It has failed, even if no <failure> says so. */
  isFailed: boolean;
  /** node:test runs a test that is still to do, and ignores its failure. */
  isToDo?: boolean;
};

export class CaseCollector {
  readonly cases: TestCase[] = [];
  readonly #open: (Element & { failuresBefore: number })[] = [];
  readonly #openCases: OpenCase[] = [];
  readonly #statuses = new Set<FailureStatus>();
  /** Every failure so far, since tools count those of each try and each assertion. */
  #failures = 0;
  #unlisted = 0;
  #failuresInComments = 0;

  get depth(): number {
    return this.#open.length;
  }

  ending(isCut: boolean): Ending {
    return { isCut, unlisted: this.#unlisted, failureStatuses: [...this.#statuses] };
  }

  open(opened: Element): void {
    const element = { ...opened, failuresBefore: this.#failures };
    this.#open.push(element);
    const status = failureStatusOf(element);
    if (status) this.#statuses.add(status);

    if (element.name === "testcase") {
      const { status = "", result = "", failure } = element.attributes;
      const isFailed = FAILED_STATUS.test(status) || FAILED_STATUS.test(result) || Boolean(failure);
      this.#openCases.push({ element, test: describeCase(element, this.#open), isFailed });
      return;
    }
    // A class that cannot be loaded, or a hook that throws, fails with no case to its name.
    const isOutput = this.#open.at(-2)?.name.startsWith("system-");
    if (this.#openCases.length === 0 && FAILURES.includes(element.name) && !isOutput) {
      this.#openCases.push({ element, test: this.#caseOfSuite(), isFailed: true });
    }
    const current = this.#openCases.at(-1);
    if (current) this.#detail(current, element);
  }

  #caseOfSuite(): TestCase {
    return describeCase({ name: "testcase", attributes: { name: OUTSIDE_ANY_TEST } }, this.#open);
  }

  #detail(current: OpenCase, element: Element): void {
    const { test } = current;
    const { name, attributes } = element;
    if (name === "property" && attributes.name && Object.keys(test.tags ?? {}).length < MOST_TAGS) {
      const [, tag] = /^tag:(.{1,200})$/.exec(attributes.name) ?? [];
      if (tag) test.tags = { ...test.tags, [tag]: (attributes.value ?? "").slice(0, 200) };
    }
    if (name === "skipped" && test.result === "passed") test.result = "skipped";
    if (name === "skipped" && attributes.type === "todo") current.isToDo = true;

    const isFailure = FAILURES.includes(name) || (name === "skipped" && isFailureToRun(current.element, element));
    const isRetry = FLAKES.includes(name) || RERUNS.includes(name);
    if (isFailure || isRetry) this.#failures++;
    if (isRetry) test.retries++;
    if (RERUNS.includes(name)) current.isFailed = true;

    const isFirstFailure = isFailure && test.result !== "failed";
    if (isFirstFailure) test.result = "failed";
    if (!isFirstFailure && !(isRetry && test.stack === undefined)) return;
    current.failure = element;
    Object.assign(test, { message: attributes.message?.slice(0, LONGEST_TEXT), stack: "" }, placeOf(element));
  }

  text(text: string): void {
    const { test, failure } = this.#openCases.at(-1) ?? {};
    const parent = this.#open.at(-2);
    const inner = this.#open.at(-1);
    const isStack = inner === failure || (parent === failure && inner?.name === "stackTrace");
    if (test?.stack !== undefined && isStack) test.stack += text.slice(0, LONGEST_TEXT - test.stack.length);
  }

  /** node:test's totals are comments, and are all that shows that a test failed after its subtests had passed. */
  comment(text: string): void {
    const [, amount = 0] = /^ (?:fail|cancelled) (\d{1,9}) $/.exec(text) ?? [];
    this.#failuresInComments += Number(amount);
  }

  close(): void {
    const element = this.#open.at(-1);
    if (!element) return;
    const current = this.#openCases.at(-1);
    if (current?.element === element) this.#closeCase(current, element.failuresBefore);
    else if (SUITES.includes(element.name)) this.#checkTotals(element, this.#failures - element.failuresBefore);
    this.#open.pop();
  }

  #closeCase({ element, test, isFailed, isToDo }: OpenCase, failuresBefore: number): void {
    if (isFailed) {
      test.result = "failed";
      test.message ??= element.attributes.failure?.slice(0, LONGEST_TEXT);
      if (this.#failures === failuresBefore) this.#failures++;
    }
    if (isToDo) test.result = "skipped";
    this.#openCases.pop();
    this.cases.push(test);
  }

  /** A suite's totals are often too low, but one that is too high tells of a failure, such as a build's. */
  #checkTotals({ attributes }: Element, listed: number): void {
    const declared = countOf(attributes.failures) + countOf(attributes.errors);
    const inComments = this.depth === 1 ? this.#failuresInComments : 0;
    if (listed === 0 && declared + inComments > 0) {
      const message = "The report counts a failure here, and has no test for it.";
      this.cases.push({ ...this.#caseOfSuite(), result: "failed", message });
      this.#failures += declared + inComments;
    } else if (declared > listed) {
      this.#unlisted += declared - listed;
      this.#failures += declared - listed;
    }
  }
}

function countOf(text = ""): number {
  return /^\d{1,9}$/.test(text) ? Number(text) : 0;
}

function describeCase(element: Element, ancestors: Element[]): TestCase {
  const { name, classname, time = "", status } = element.attributes;
  const suites = ancestors.filter((each) => each.name === "testsuite").map(({ attributes }) => attributes);
  const names = suites.map((suite) => suite.name ?? "");
  // JavaScript's tools name a suite after its file, and two files may well describe the same thing.
  const fileSuite = names.find((suite) => SOURCE_FILE.test(suite));
  const file = fileSuite?.replaceAll("\\", "/");
  const scope = [...new Set([file, classname])].filter(Boolean).join(" › ") || (names.at(-1) ?? "");
  const around = suites
    .flatMap((suite) => [suite.package ?? "", suite.name ?? ""])
    .filter((each) => each !== fileSuite);
  const group = around.map(stableName).filter(Boolean).join(" › ");
  const milliseconds = Number(time.replace(/,(?=.*\.)/g, "").replace(",", ".")) * 1000;
  return {
    name: name || "(unnamed)",
    scope,
    group: group === scope || group === classname ? "" : group,
    defined_in: (element.attributes.file ?? suites.findLast((suite) => suite.file)?.file)?.slice(-LONGEST_NAME),
    // GoogleTest and CTest mark a disabled test in this way alone.
    result: status === "notrun" || status === "disabled" ? "skipped" : "passed",
    duration_ms: milliseconds > 0 ? Math.min(milliseconds, LONGEST_MILLISECONDS) : 0,
    retries: 0,
    file: file?.slice(-LONGEST_NAME),
    ...placeOf(element),
  };
}

function placeOf({ attributes: { file, line = "" } }: Element): Pick<TestCase, "file" | "line"> {
  return file ? { file: file.slice(-LONGEST_NAME), line: /^\d{1,9}$/.test(line) ? Number(line) : undefined } : {};
}
