// JUnit XML, which has no one standard.
import { SaxesParser } from "saxes";
import { refuse } from "../../common/refusal.ts";
import type { Reading } from "./cases.ts";
import { CaseCollector, SUITES } from "./junit-collector.ts";

const DEEPEST = 100;
const MOST_ATTRIBUTES = 1000;

// Tools write colour codes and entities such as &nbsp; into reports. Neither makes the structure doubtful.
const HARMLESS_ERROR = /(disallowed character|undefined entity|malformed character entity)\.$/;

class Damaged extends Error {}

/** No entity is ever resolved, other than XML's own five: the parser does not read a DOCTYPE. */
export async function* readJunit(chunks: AsyncIterable<string>): Reading {
  const collector = new CaseCollector();
  const parser = new SaxesParser();
  let hasRoot = false;
  let attributes = 0;
  parser.on("opentagstart", () => {
    attributes = 0;
  });
  parser.on("attribute", () => {
    if (++attributes > MOST_ATTRIBUTES) {
      refuse("too_large", `An element is over the limit of ${MOST_ATTRIBUTES} attributes.`);
    }
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (!hasRoot) requireSuite(name);
    hasRoot = true;
    if (collector.depth >= DEEPEST) throw new Damaged("nested too deeply");
    collector.open({ name, attributes });
  });
  parser.on("comment", (text) => collector.comment(text));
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
    return collector.ending(false);
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    if (!hasRoot) refuse("invalid", `The report is not JUnit XML (${error.message}) Nothing was recorded.`);
    yield collector.cases;
    return collector.ending(true);
  }
}

function requireSuite(root: string): void {
  if (SUITES.includes(root)) return;
  const kind = /^html$/i.test(root) ? "an HTML page, perhaps a proxy's error" : "not JUnit XML";
  refuse("invalid", `The report is ${kind}: it starts with <${root.slice(0, 40)}>, not <testsuites>.`);
}
