// JUnit XML, which has no one standard. Counts in a suite's attributes are often wrong, so only cases are believed.
import { SaxesParser } from "saxes";
import { refuse } from "../../common/refusal.ts";
import { LONGEST_MILLISECONDS, LONGEST_NAME, type Reading, type TestCase } from "./cases.ts";

type Element = { name: string; attributes: Record<string, string> };

const ROOTS = ["testsuites", "testsuite"];
const FAILURES = ["failure", "error"];
/** Surefire's and nextest's record of one more try. */
const RETRIES = ["flakyFailure", "flakyError", "rerunFailure", "rerunError"];
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rb|php|exs|lua|dart|bats|feature)$/;
const DEEPEST = 100;
const MOST_ATTRIBUTES = 1000;
const MOST_TAGS = 20;
// Far more than is stored, so that a secret is masked before it can be cut in half.
const LONGEST_TEXT = 100_000;

// Tools write colour codes and entities such as &nbsp; into reports. Neither makes the structure doubtful.
const HARMLESS_ERROR = /(disallowed character|undefined entity|malformed character entity)\.$/;

class Damaged extends Error {}

/** No entity is ever resolved, other than XML's own five: the parser does not read a DOCTYPE. */
export async function* readJunit(chunks: AsyncIterable<string>): Reading {
  const collector = new Collector();
  const parser = new SaxesParser();
  let attributes = 0;
  parser.on("opentagstart", () => {
    attributes = 0;
  });
  parser.on("attribute", () => {
    if (++attributes > MOST_ATTRIBUTES) {
      refuse("too_large", `An element is over the limit of ${MOST_ATTRIBUTES} attributes.`);
    }
  });
  parser.on("opentag", (element) => collector.open(element));
  parser.on("closetag", () => collector.close());
  parser.on("text", (text) => collector.text(text));
  parser.on("cdata", (text) => collector.text(text));
  parser.on("error", ({ message }) => {
    if (!HARMLESS_ERROR.test(message)) throw new Damaged(message);
  });

  try {
    let hasBegun = false;
    for await (const chunk of chunks) {
      // XML allows nothing before its declaration, but a template often leaves a blank line there.
      const text: string = hasBegun ? chunk : chunk.trimStart();
      hasBegun ||= text !== "";
      parser.write(text);
      yield collector.cases.splice(0);
    }
    parser.close();
    return false;
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    if (!collector.hasRoot) refuse("invalid", `The report is not JUnit XML (${error.message}) Nothing was recorded.`);
    yield collector.cases;
    return true;
  }
}

class Collector {
  readonly cases: TestCase[] = [];
  hasRoot = false;
  readonly #open: Element[] = [];
  #current?: TestCase;
  /** The element whose text is the current case's stack. */
  #failure?: Element;

  open(element: Element): void {
    if (!this.hasRoot && !ROOTS.includes(element.name)) {
      const kind = /^html$/i.test(element.name) ? "an HTML page, perhaps a proxy's error" : "not JUnit XML";
      refuse("invalid", `The report is ${kind}: it starts with <${element.name.slice(0, 40)}>, not <testsuites>.`);
    }
    this.hasRoot = true;
    if (this.#open.push(element) > DEEPEST) throw new Damaged("nested too deeply");
    if (element.name === "testcase") this.#current = describeCase(element, this.#open);
    else if (this.#current) this.#detail(this.#current, element);
  }

  #detail(test: TestCase, element: Element): void {
    const { name, attributes } = element;
    if (name === "property" && attributes.name && Object.keys(test.tags ?? {}).length < MOST_TAGS) {
      const [, tag] = /^tag:(.{1,200})$/.exec(attributes.name) ?? [];
      if (tag) test.tags = { ...test.tags, [tag]: (attributes.value ?? "").slice(0, 200) };
    }
    if (name === "skipped" && test.result === "passed") test.result = "skipped";
    if (RETRIES.includes(name)) test.retries++;

    const isFirstFailure = FAILURES.includes(name) && test.result !== "failed";
    if (isFirstFailure) test.result = "failed";
    if (!isFirstFailure && !(RETRIES.includes(name) && test.stack === undefined)) return;
    this.#failure = element;
    Object.assign(test, { message: attributes.message?.slice(0, LONGEST_TEXT), stack: "" }, placeOf(element));
  }

  text(text: string): void {
    const test = this.#current;
    const parent = this.#open.at(-2);
    const inner = this.#open.at(-1);
    const isStack = inner === this.#failure || (parent === this.#failure && inner?.name === "stackTrace");
    if (test?.stack !== undefined && isStack) test.stack += text.slice(0, LONGEST_TEXT - test.stack.length);
  }

  close(): void {
    if (this.#open.pop()?.name !== "testcase" || !this.#current) return;
    this.cases.push(this.#current);
    this.#current = undefined;
  }
}

function describeCase(element: Element, ancestors: Element[]): TestCase {
  const { name, classname, time = "", status } = element.attributes;
  const suites = ancestors.filter((each) => each.name === "testsuite").map(({ attributes }) => attributes.name ?? "");
  // JavaScript's tools name a suite after its file, and two files may well describe the same thing.
  const file = suites.find((suite) => SOURCE_FILE.test(suite))?.replaceAll("\\", "/");
  const milliseconds = Number(time.replace(/,(?=.*\.)/g, "").replace(",", ".")) * 1000;
  return {
    name: name || "(unnamed)",
    scope: [...new Set([file, classname])].filter(Boolean).join(" › ") || (suites.at(-1) ?? ""),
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
