// Streams an XML report to the reader that its root element calls for.
import { SaxesParser } from "saxes";
import { refuse } from "../../common/refusal.ts";
import { cloverReader } from "./clover.ts";
import { coberturaReader } from "./cobertura.ts";
import { jacocoReader } from "./jacoco.ts";
import { NotCoverage, type ParsedReport, refuseAsCut } from "./reading.ts";
import type { XmlElement, XmlReader } from "./xml-reader.ts";

const DEEPEST = 100;

/** No entity is ever resolved, other than XML's own five: the parser does not read a DOCTYPE. */
export async function readXml(chunks: AsyncIterable<string>): Promise<ParsedReport> {
  const parser = new SaxesParser();
  const parents: string[] = [];
  let reader: XmlReader | undefined;
  let hasEnded = false;
  parser.on("opentag", ({ name, attributes }) => {
    reader ??= readerFor(name, attributes);
    reader.open({ name, attributes, parents, row: parser.line });
    if (parents.push(name) > DEEPEST) refuse("invalid", `The report's elements nest more than ${DEEPEST} deep.`);
  });
  parser.on("closetag", () => reader?.close(parents.pop() as string));
  parser.on("text", (text) => reader?.text?.(text, parents));
  parser.on("cdata", (text) => reader?.text?.(text, parents));
  parser.on("error", ({ message }) => {
    if (hasEnded)
      refuseAsCut(parents.length > 0 ? `it ends inside <${parents.at(-1)?.slice(0, 40)}>` : "it ends early");
    refuse("invalid", `The report is not well-formed XML, at ${message.slice(0, 200)}`);
  });

  let hasBegun = false;
  for await (const chunk of chunks) {
    // XML allows nothing before its declaration, but a template often leaves a blank line there.
    const text: string = hasBegun ? chunk : chunk.trimStart();
    hasBegun ||= text !== "";
    parser.write(text);
  }
  hasEnded = true;
  parser.close();
  return (reader as XmlReader).reading;
}

function readerFor(root: string, attributes: XmlElement["attributes"]): XmlReader {
  // Two formats have this root. Cobertura dates it with `timestamp`.
  if (root === "coverage") return attributes.generated === undefined ? coberturaReader() : cloverReader();
  if (root === "report") return jacocoReader();
  if (root.startsWith("testsuite")) {
    throw new NotCoverage("The report is JUnit XML, which has no coverage. Send it with `reviewos tests report`.");
  }
  const kind = /^html$/i.test(root) ? "an HTML page" : "not Cobertura, Clover or JaCoCo XML";
  throw new NotCoverage(`The report is ${kind}: it starts with <${root.slice(0, 40)}>, not <coverage> or <report>.`);
}
