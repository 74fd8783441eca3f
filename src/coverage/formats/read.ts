// From a report's file to its lines. The contents decide the format, and the file is streamed.
import { encodingOf } from "../../common/encoding.ts";
import { refuse } from "../../common/refusal.ts";
import { firstLine } from "../../common/words.ts";
import { readGoProfile } from "./go.ts";
import { readLcov } from "./lcov.ts";
import { excerpt, NotCoverage, type ParsedReport } from "./reading.ts";
import { readXml } from "./xml.ts";

const HEAD_BYTES = 4096;
const FORMATS = "LCOV, Cobertura, Clover or JaCoCo XML, or a Go profile";

/** Refuses a report that is damaged anywhere: the part before the damage would pass for the whole. */
export async function readCoverageFile(file: Blob): Promise<ParsedReport> {
  const head = await file.slice(0, HEAD_BYTES).bytes();
  if (head.toHex().startsWith("01c0c0")) {
    throw new NotCoverage("This is JaCoCo's execution data. Send the XML report that is made from it.");
  }
  if (head.toHex().startsWith("1f8b")) throw new NotCoverage("The report is gzipped. Unpack it first.");
  const encoding = encodingOf(head);
  const read = readerFor(new TextDecoder(encoding).decode(head).trimStart());
  const reading = await read(file.stream().pipeThrough(new TextDecoderStream(encoding)));
  if (reading.files.size === 0) {
    throw new NotCoverage("The report measures no lines. Check that the tests ran, and which files the tool includes.");
  }
  return reading;
}

function readerFor(start: string): (chunks: AsyncIterable<string>) => Promise<ParsedReport> {
  if (start === "") refuse("invalid", "The report is empty. Check that the tests ran with coverage turned on.");
  if (start.startsWith("<")) return readXml;
  if (start.startsWith("mode:")) return readGoProfile;
  if (/^(TN|SF):/m.test(start)) return readLcov;
  if (start.startsWith("SQLite format")) {
    throw new NotCoverage("This is coverage.py's own data. Run `coverage xml`, and send the file that it writes.");
  }
  const kind = /^[[{]/.test(start) ? "is JSON" : `starts with ${excerpt(firstLine(start))}`;
  throw new NotCoverage(`The report ${kind}. Have the tool write ${FORMATS}.`);
}
