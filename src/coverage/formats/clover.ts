// Clover XML: <project> holds <file>, directly or in a <package>, and each <line> is a statement, a condition or a method.
import { FileTally } from "../lines.ts";
import { isHit, ParsedReport, readCount, refuseRow, sourceLine } from "./reading.ts";
import type { XmlElement, XmlReader } from "./xml-reader.ts";

export function cloverReader(): XmlReader {
  const reading = new ParsedReport("clover");
  let tally: FileTally | undefined;
  return {
    reading,
    open(element) {
      const { name, attributes, parents, row } = element;
      // The tests' own files are under <testproject>.
      if (name === "file" && parents[1] === "project") {
        tally = new FileTally(attributes.path || attributes.name || refuseRow(row, "<file>", "has no name."));
      } else if (name === "line" && tally) addLine(tally, element);
    },
    close(name) {
      if (name !== "file" || !tally) return;
      reading.add(tally);
      tally = undefined;
    },
  };
}

function addLine(tally: FileTally, { attributes, row }: XmlElement): void {
  const { num, type, count, truecount = "0", falsecount = "0" } = attributes;
  const line = sourceLine(num, row);
  if (line === 0 || type === "method") return;
  if (type === "cond" && count === undefined) {
    // Clover itself counts the times that a condition was true and false.
    const missed = [truecount, falsecount].filter((hits) => !isHit(hits, row)).length;
    tally.addLine(line, missed < 2);
    tally.addBranches(line, { missed, total: 2 });
    return;
  }
  tally.addLine(line, isHit(count, row));
  if (type !== "cond") return;
  // Istanbul, which Jest and Vitest use, gives the same two names to the branches that were taken and missed.
  const missed = readCount(falsecount, row);
  tally.addBranches(line, { missed, total: missed + readCount(truecount, row) });
}
