// LCOV's tracefile: a record for each source file, from `SF:` to `end_of_record`.
import { numberedBranches } from "../branches.ts";
import { FileTally } from "../lines.ts";
import { excerpt, forEachRow, isHit, ParsedReport, refuseAsCut, refuseRow, sourceLine } from "./reading.ts";

const END = "end_of_record";
const FIELD = /^[A-Z]{2,8}:/;

/** By line, and then by the branch's own id, since a template's branches are listed once for each use. */
type TakenBranches = Map<number, Map<string, boolean>>;

export async function readLcov(chunks: AsyncIterable<string>): Promise<ParsedReport> {
  const reading = new ParsedReport("lcov");
  let tally: FileTally | undefined;
  const taken: TakenBranches = new Map();

  await forEachRow(chunks, (text, row, isUnended) => {
    if (text.startsWith("#")) return;
    if (text === END) {
      for (const [line, byId] of taken) tally?.addBranches(line, numberedBranches([...byId.values()]));
      if (tally) reading.add(tally);
      tally = undefined;
      return taken.clear();
    }
    if (isUnended) refuseAsCut(`it ends at ${excerpt(text)}, and not with ${END}`);
    if (!FIELD.test(text)) refuseRow(row, text, "is not a field of LCOV.");
    const colon = text.indexOf(":");
    const name = text.slice(0, colon);
    const value = text.slice(colon + 1);
    if (name === "SF") {
      if (tally) refuseAsCut(`the record of ${excerpt(tally.path)} has no ${END} before line ${row}`);
      tally = new FileTally(value.trim() || refuseRow(row, text, "names no file."));
    } else if (name === "DA" || name === "BRDA") {
      if (!tally) refuseRow(row, text, "has no SF: before it to name its file.");
      if (name === "DA") addLine(tally, value.split(","), row);
      else addBranch(taken, value.split(","), row);
    }
  });
  if (tally) refuseAsCut(`the record of ${excerpt(tally.path)} has no ${END}`);
  return reading;
}

function addLine(tally: FileTally, [number, hits]: string[], row: number): void {
  const line = sourceLine(number, row);
  if (line > 0) tally.addLine(line, isHit(hits, row));
}

/** A branch's name may hold commas. A dash is for one whose condition was never reached. */
function addBranch(taken: TakenBranches, fields: string[], row: number): void {
  const hits = fields.at(-1);
  const id = fields.slice(1, -1).join();
  const byId = taken.getOrInsertComputed(sourceLine(fields[0], row), () => new Map());
  byId.set(id, byId.get(id) || (hits !== "-" && isHit(hits, row)));
}
