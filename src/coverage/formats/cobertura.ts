// Cobertura XML: <class filename> holds <lines>, and several classes may share a file.
import { type Branches, namedBranches } from "../branches.ts";
import { FileTally } from "../lines.ts";
import { isHit, ParsedReport, refuseRow, sourceLine } from "./reading.ts";
import type { XmlElement, XmlReader } from "./xml-reader.ts";

export function coberturaReader(): XmlReader {
  const reading = new ParsedReport("cobertura");
  let tally: FileTally | undefined;
  return {
    reading,
    open({ name, attributes, parents, row }) {
      if (name === "class") {
        tally = new FileTally(attributes.filename || refuseRow(row, "<class>", "has no filename."));
      } else if (name === "line" && parents.at(-2) === "class") {
        // A method's lines repeat its class's, or else count calls.
        const line = sourceLine(attributes.number, row);
        const branches = branchesOf(attributes);
        if (line > 0) tally?.addLine(line, isHit(attributes.hits, row));
        if (branches) tally?.addBranches(line, branches);
      }
    },
    close(name) {
      if (name === "class" && tally) reading.add(tally);
    },
    text(text, parents) {
      if (parents.at(-1) === "source" && text.trim()) reading.roots.push(text.trim());
    },
  };
}

/** `condition-coverage="50% (1/2)"`, to which coverage.py adds the lines that were never jumped to. */
function branchesOf(attributes: XmlElement["attributes"]): Branches | undefined {
  const [, taken, all] = /\((\d{1,9})\/(\d{1,9})\)/.exec(attributes["condition-coverage"] ?? "") ?? [];
  if (!all) return undefined;
  const total = Number(all);
  const missed = Math.max(0, total - Number(taken));
  const targets = attributes["missing-branches"]?.split(",");
  return targets?.length === missed ? namedBranches("t", targets, total) : { missed, total };
}
