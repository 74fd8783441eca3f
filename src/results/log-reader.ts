import type { LogBlock, LogKind } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Span } from "../store/log-tail.ts";
import { openLog } from "./log-archive.ts";
import { countLines } from "./log-file.ts";
import type { LoggedJob } from "./log-writer.ts";

/** `line` counts from 1 through the whole job. */
export type LogLine = { line: number; step: number; at: number; kind: LogKind; text: string };

export type LogPage = { lines: LogLine[]; total: number };

const LARGEST_PAGE_CHARACTERS = 4 * 1024 * 1024;

const TEXT_PREFIXES: Partial<Record<LogKind, string>> = {
  image: "Image: ",
  debug: "Debug: ",
  notice: "Notice: ",
  warning: "Warning: ",
  error: "Error: ",
};

/** Up to `limit` lines after the first `skip`. A negative `skip` counts from the end. */
export async function readLog(app: App, job: LoggedJob, skip: number, limit: number): Promise<LogPage> {
  const file = openLog(app, job);
  const tail = await file.tail();
  const start = skip < 0 ? Math.max(tail.lines + skip, 0) : skip;
  const page: LogPage = { lines: [], total: tail.lines };
  if (start >= tail.lines) return page;
  let characters = 0;

  for await (const chunk of file.chunks(tail, start)) {
    let line = chunk.linesBefore;
    for (const block of chunk.blocks) {
      for (const text of block.text.slice(0, -1).split("\n")) {
        if (++line <= start) continue;
        page.lines.push({ ...block, line, text });
        characters += text.length;
        if (page.lines.length >= limit || characters > LARGEST_PAGE_CHARACTERS) return page;
      }
    }
  }
  return page;
}

/** Whole blocks, from the first after `skip` lines, which has to be where an earlier read ended. */
export async function* readBlocks(app: App, job: LoggedJob, skip: number): AsyncGenerator<LogBlock[]> {
  const file = openLog(app, job);
  const tail = await file.tail();
  if (skip >= tail.lines) return;
  for await (const { blocks } of file.chunks(tail, skip)) yield blocks;
}

/** A line as plain text, with its newline. The end of a group has no text of its own. */
export function plainText({ kind, text }: Pick<LogLine, "kind" | "text">): string {
  return kind === "endgroup" ? "" : `${TEXT_PREFIXES[kind] ?? ""}${text}\n`;
}

/** The whole log as plain text, a chunk at a time. */
export async function* streamLog(app: App, job: LoggedJob): AsyncGenerator<string> {
  const file = openLog(app, job);
  for await (const { blocks } of file.chunks(await file.tail())) {
    yield blocks.map(({ kind, text }) => plainText({ kind, text: text.slice(0, -1) })).join("");
  }
}

export async function logSpans(app: App, job: LoggedJob): Promise<Span[]> {
  return (await openLog(app, job).tail()).spans;
}

/** The lines that hold the text, in any case and whatever colours run through it. */
export async function* searchLog(app: App, job: LoggedJob, wanted: string): AsyncGenerator<LogLine> {
  const file = openLog(app, job);
  const pattern = new RegExp(RegExp.escape(wanted), "i");
  for await (const chunk of file.chunks(await file.tail())) {
    let before = chunk.linesBefore;
    for (const block of chunk.blocks) {
      // Most blocks hold no match, and are passed over without being split.
      const lines = pattern.test(Bun.stripANSI(block.text)) ? block.text.slice(0, -1).split("\n") : [];
      for (const [index, text] of lines.map(Bun.stripANSI).entries()) {
        if (pattern.test(text)) yield { ...block, line: before + index + 1, text };
      }
      before += countLines(block.text);
    }
  }
}
