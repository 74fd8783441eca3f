// From a report's text, or its file, to its cases.
import { setImmediate } from "node:timers/promises";
import * as v from "valibot";
import { encodingOf } from "../../common/encoding.ts";
import { parseJson } from "../../common/parse-json.ts";
import { Refusal, refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { validate } from "../../common/validate.ts";
import { count } from "../../common/words.ts";
import { Count, type Format, type Reading, TestCase } from "./cases.ts";
import { readJunit } from "./junit.ts";

export const LARGEST_REPORT_BYTES = 16 * MIB;
const MOST_CASES = 200_000;
const CHUNK_CHARACTERS = 64 * 1024;
const CHUNK_CASES = 1000;

const JsonReport = v.object({
  tests: v.array(v.unknown()),
  cut: v.optional(v.boolean(), false),
  unlisted: v.optional(Count, 0),
});

/** `report` is text, or for the JSON format what that parses to. */
export function readReport(format: Format, report: unknown): Reading {
  if (typeof report === "string" && report.slice(0, 8).includes("\0")) {
    refuse(
      "invalid",
      "The report is UTF-16 that was read as UTF-8. Convert it, or send it with `reviewos tests report`.",
    );
  }
  if (format === "json") return readJson(report, MOST_CASES);
  if (typeof report !== "string") refuse("invalid", "report: must be text");
  const beyondTheLimit = report.matchAll(/<testcase\b/g).drop(MOST_CASES);
  if (!beyondTheLimit.next().done) refuseAsTooMany();
  return readJunit(inChunks(report));
}

function refuseAsTooMany(): never {
  return refuse("too_large", `A report may have ${count(MOST_CASES, "test")}. Send it in parts.`);
}

/** XML is streamed, so its size has no limit. */
export async function* readReportFile(file: Blob): Reading {
  const head = await file.slice(0, 1024).bytes();
  const encoding = encodingOf(head);
  if (!/^\s*[[{]/.test(new TextDecoder(encoding).decode(head))) {
    return yield* readJunit(file.stream().pipeThrough(new TextDecoderStream(encoding)));
  }
  if (file.size > LARGEST_REPORT_BYTES) refuse("too_large", `A JSON report may be ${LARGEST_REPORT_BYTES / MIB} MiB.`);
  return yield* readJson(new TextDecoder(encoding).decode(await file.bytes()));
}

async function* inChunks(text: string): AsyncGenerator<string> {
  for (let start = 0; start < text.length; start += CHUNK_CHARACTERS) {
    yield text.slice(start, start + CHUNK_CHARACTERS);
    await setImmediate();
  }
}

async function* readJson(report: unknown, most = Infinity): Reading {
  const parsed = typeof report === "string" ? parseJson(report.trim(), "The report") : report;
  const { tests, cut, unlisted } = validate(JsonReport, Array.isArray(parsed) ? { tests: parsed } : parsed);
  if (tests.length > most) refuseAsTooMany();
  for (let start = 0; start < tests.length; start += CHUNK_CASES) {
    yield tests.slice(start, start + CHUNK_CASES).map((test, offset) => readCase(test, start + offset));
    await setImmediate();
  }
  return { isCut: cut, unlisted, failureStatuses: [] };
}

function readCase(test: unknown, index: number): TestCase {
  try {
    return validate(TestCase, test);
  } catch (error) {
    throw error instanceof Refusal ? new Refusal("invalid", `tests[${index}] of the report: ${error.message}`) : error;
  }
}
