// From the bytes of an upload to its runs, or to a refusal that says what is wrong with which file.
import { gunzipSync } from "node:zlib";
import * as v from "valibot";
import { isObject } from "../../../common/json.ts";
import { parseJson } from "../../../common/parse-json.ts";
import { refuse } from "../../../common/refusal.ts";
import { MIB } from "../../../common/sizes.ts";
import { describe } from "../../../common/validate.ts";
import { count, firstLine } from "../../../common/words.ts";
import { FILE_SEPARATOR, LARGEST_SARIF_BYTES, MOST_RESULTS, MOST_SARIF_VALUES } from "../limits.ts";
import { itemsOf, type Outline, outlineOf } from "./outline.ts";
import { Log, Result, type Run } from "./schema.ts";

/** `name` begins a sentence about its file. Its results can be gone through once. */
export type NamedRun = { run: Run; name: string; results: Iterable<Result> };

export function* runsIn(upload: Buffer, names: string[]): Generator<NamedRun> {
  for (const [index, file] of filesIn(unpack(upload), names.length).entries()) {
    const name = names[index] ?? "The report";
    requirePlainText(file, name);
    const outline = outlineOf(file);
    const { runs } = checked(Log, parseLog(outline, name), name, "");
    if (!runs?.length) refuse("invalid", `${name} has no runs, so it does not say that anything was scanned.`);
    for (const [number, run] of runs.entries()) {
      requireFinished(run, name);
      const bounds = outline.lists[run.results?.[0] ?? -1] ?? [];
      yield { run, name, results: parseResults(itemsOf(file, bounds), name, `runs.${number}.results`) };
    }
  }
}

function requirePlainText(file: Buffer, name: string): void {
  const start = file.toString("hex", 0, 2);
  if (start === "1f8b") refuse("invalid", `${name} is gzipped. Unpack it first.`);
  if (start === "fffe" || start === "feff") {
    refuse("invalid", `${name} is in UTF-16, as Windows PowerShell's > writes it. SARIF has to be in UTF-8.`);
  }
}

function* parseResults(texts: Iterable<string>, name: string, place: string): Generator<Result> {
  let index = 0;
  for (const text of texts) yield checked(Result, parseJson(text, name), name, `${place}.${index++}.`);
}

function filesIn(upload: Buffer, expected: number): Buffer[] {
  const files: Buffer[] = [];
  let start = 0;
  for (let end = upload.indexOf(FILE_SEPARATOR); end >= 0 && files.length < expected - 1; ) {
    files.push(upload.subarray(start, end));
    start = end + 1;
    end = upload.indexOf(FILE_SEPARATOR, start);
  }
  return [...files, upload.subarray(start)];
}

export function refuseManyResults(name: string, tool: string): never {
  const advice = "Turn off the noisiest rules, or report folders apart, each with its own category.";
  return refuse("too_large", `${name} is over the limit of ${count(MOST_RESULTS, "result")} from ${tool}. ${advice}`);
}

function unpack(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    // It ends with its own size. With room for that, it is not unpacked in pieces and then copied.
    const chunkSize = Math.min(bytes.readUInt32LE(bytes.length - 4), LARGEST_SARIF_BYTES) + 1024;
    return gunzipSync(bytes, { chunkSize, maxOutputLength: LARGEST_SARIF_BYTES });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") {
      refuse("too_large", `The report is over the limit of ${LARGEST_SARIF_BYTES / MIB} MiB when it is unpacked.`);
    }
    return refuse("invalid", "The report is gzipped, but is damaged or cut off.");
  }
}

function parseLog({ rest, isCutOff }: Outline, name: string): unknown {
  const text = rest.trim();
  if (text === "") refuse("invalid", `${name} is empty. The scanner may have failed before it wrote anything.`);
  if (isCutOff && text.startsWith("{")) {
    refuse("invalid", `${name} is cut off. The scanner may have been stopped while it wrote.`);
  }
  const log = parseJson(text, name, MOST_SARIF_VALUES);
  if (!isObject(log) || !("runs" in log)) {
    refuse("invalid", `${name} is JSON, but not SARIF: it has no "runs". Choose SARIF as the scanner's format.`);
  }
  return log;
}

function checked<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  name: string,
  place: string,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value, { message: describe, abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const field = `${place}${v.getDotPath(issue) ?? ""}`.replace(/\.$/, "");
  return refuse("invalid", `${name} is not valid SARIF 2.1.0: ${field} ${issue.message}.`);
}

/** What a failed scan did not find would otherwise count as fixed. */
function requireFinished({ tool, invocations, results }: Run, name: string): void {
  const failed = invocations.find(({ executionSuccessful }) => executionSuccessful === false);
  if (failed) {
    const notifications = [...failed.toolExecutionNotifications, ...failed.toolConfigurationNotifications];
    const cause = notifications.find(({ level }) => level === "error") ?? notifications[0];
    const words = firstLine(cause?.message?.text ?? "").slice(0, 300);
    refuse("invalid", `${name} says that ${tool.driver.name} did not finish its scan. ${words}`.trim());
  }
  if (!results) {
    refuse("invalid", `${name} has no list of results, which is how ${tool.driver.name} says that it did not scan.`);
  }
}
