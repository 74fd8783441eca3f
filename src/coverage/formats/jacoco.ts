// JaCoCo XML: <package> holds <sourcefile>, whose lines count missed and covered instructions and branches.
import type { Branches } from "../branches.ts";
import { FileTally } from "../lines.ts";
import { ParsedReport, readCount, refuseRow, sourceLine } from "./reading.ts";
import type { XmlElement, XmlReader } from "./xml-reader.ts";

export function jacocoReader(): XmlReader {
  const reading = new ParsedReport("jacoco");
  const groups: string[] = [];
  let folder = "";
  let tally: FileTally | undefined;
  return {
    reading,
    open(element) {
      const { name = "" } = element.attributes;
      if (element.name === "group") groups.push(name);
      else if (element.name === "package") folder = name;
      else if (element.name === "line" && tally) addLine(tally, element);
      else if (element.name === "sourcefile") {
        if (!name) refuseRow(element.row, "<sourcefile>", "has no name.");
        // A group is a module of the build, and tells apart two files of one package and name.
        const module = groups.length > 0 ? `${groups.join("/")}:` : "";
        tally = new FileTally(module + (folder ? `${folder}/${name}` : name));
      }
    },
    close(name) {
      if (name === "group") groups.pop();
      if (name === "sourcefile" && tally) reading.add(tally);
    },
  };
}

/** As in JaCoCo's own pages, a line is also partly covered when only some of its instructions ran. */
function addLine(tally: FileTally, { attributes, row }: XmlElement): void {
  const line = sourceLine(attributes.nr, row);
  const instructions = readCounter(row, attributes.mi, attributes.ci);
  const branches = readCounter(row, attributes.mb, attributes.cb);
  if (line === 0 || instructions.total === 0) return;
  tally.addLine(line, instructions.missed < instructions.total);
  tally.addBranches(line, branches.missed > 0 ? branches : instructions);
}

function readCounter(row: number, missedText = "0", coveredText = "0"): Branches {
  const missed = readCount(missedText, row);
  return { missed, total: missed + readCount(coveredText, row) };
}
