// The lines that say why a job failed, read from the log of the step that failed it.
import type { LogKind } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Span } from "../store/log-tail.ts";
import { chooseErrorLines } from "./error-lines.ts";
import { type LogLine, logSpans, readLog } from "./log-reader.ts";
import type { LoggedJob } from "./log-writer.ts";
import { listSteps, type StepRow } from "./steps.ts";

/** `skipped` counts the lines of the log between this one and the one before it, or is 0 if none of them says anything. */
export type ExcerptLine = LogLine & { skipped: number };

export type FailureExcerpt = { step: StepRow | undefined; lines: ExcerptLine[] };

const FIRST_LINES = 2000;
const PAGE_LINES = 10_000;
const MOST_PAGES_FROM_THE_END = 5;
const MOST_CHARACTERS = 8 * 1024 * 1024;
const LAST_LINES = 20;
const LONGEST_LINE = 1000;
const UNPRINTED_KINDS: LogKind[] = ["group", "endgroup", "command", "debug"];

export async function readFailureExcerpt(app: App, job: LoggedJob): Promise<FailureExcerpt> {
  const failed = listSteps(app.db, job.id).filter(({ state }) => state === "failed");
  // A step whose failure was allowed has a reason that says so.
  const step = failed.find(({ reason }) => !reason) ?? failed[0];
  const span = step && (await logSpans(app, job)).find((each) => each.step === step.number);
  if (!span) return { step, lines: [] };

  // An open page asks again whenever anything in its run changes.
  const key = `${job.id} ${step.finishedAt} ${span.first} ${span.last}`;
  const lines = app.failureExcerpts.find(key) ?? excerptOf(await readEnds(app, job, span));
  app.failureExcerpts.set(key, lines);
  return { step, lines };
}

/** The whole of most steps. Of a very long one, its start and as much of its end as the limits allow. */
async function readEnds(app: App, job: LoggedJob, { step, first, last }: Span): Promise<LogLine[]> {
  const pages: LogLine[][] = [];
  let characters = 0;
  let end = last;
  while (end >= first && pages.length <= MOST_PAGES_FROM_THE_END && characters < MOST_CHARACTERS) {
    // A page of long lines is cut short, so the very last lines have one of their own.
    const skip = Math.max(end - (end === last ? LAST_LINES : PAGE_LINES), first - 1);
    const { lines } = await readLog(app, job, skip, end - skip);
    characters += lines.reduce((sum, { text }) => sum + text.length, 0);
    pages.unshift(lines);
    end = skip;
  }
  if (end >= first) pages.unshift((await readLog(app, job, first - 1, Math.min(FIRST_LINES, end - first + 1))).lines);
  return pages.flat().filter((line) => line.step === step);
}

function excerptOf(read: LogLine[]): ExcerptLine[] {
  const isPrinted = ({ kind, text }: LogLine) => !UNPRINTED_KINDS.includes(kind) && Bun.stripANSI(text).trim() !== "";
  const silent = new Set(read.filter((line) => !isPrinted(line)).map(({ line }) => line));
  const chosen = chooseErrorLines(read.filter(({ line }) => !silent.has(line)));
  return chosen.map((line, index) => {
    const previous = chosen[index - 1]?.line ?? line.line - 1;
    let next = previous + 1;
    while (silent.has(next)) next += 1;
    return { ...line, text: shortened(line.text), skipped: next >= line.line ? 0 : line.line - previous - 1 };
  });
}

function shortened(text: string): string {
  const drawn = text.split("\r").findLast(Boolean) ?? "";
  const shown = drawn.length > LONGEST_LINE ? `${Bun.stripANSI(drawn).slice(0, LONGEST_LINE)}…` : drawn;
  // A slice would keep the whole chunk that it came from in memory.
  return Buffer.from(shown).toString();
}
