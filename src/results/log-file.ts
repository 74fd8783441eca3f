// A job's log is one append-only file, with a line of JSON for each chunk. Each chunk says how far the log reaches, so
// the file is its own index: any line is found by bisecting it.
import { appendFile, mkdir, truncate } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { LogBlock } from "../protocol/messages.ts";
import { syncFolder } from "../store/blob-backend.ts";
import { type Content, type RangeReader, readAhead } from "../store/content.ts";
import type { LogTail, LogTotals } from "../store/log-tail.ts";

/** Each block holds whole lines. */
export type StoredChunk = LogTotals & { linesBefore: number; blocks: LogBlock[] };

const NEWLINE = 10;
const STRIDE = 64 * 1024;
// For the last chunk, which says that the log is full.
const ROOM_FOR_NOTICE = 400;

export function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines += 1;
  return lines;
}

export function bytesOf(blocks: LogBlock[]): number {
  return blocks.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
}

export function logFolder(dataFolder: string, runId: number): string {
  return join(dataFolder, "logs", String(runId));
}

export function logPath(dataFolder: string, job: { id: number; runId: number }): string {
  return join(logFolder(dataFolder, job.runId), `${job.id}.log`);
}

/** A log as far as it reached when this was made. */
export class LogContent {
  readonly size: number;
  readonly #read: RangeReader;

  constructor(content: Content, readAheadBytes: number = STRIDE) {
    this.size = content.size;
    this.#read = readAhead(content, readAheadBytes);
  }

  async tail(): Promise<LogTail> {
    for (let end = await this.#startOfChunk(this.size); end > 0; end = await this.#startOfChunk(end - 1)) {
      try {
        const { chunk } = await this.#chunkAt(await this.#startOfChunk(end - 1));
        const { chunks, lines, printed, spans, held, isFull } = chunk;
        return { chunks, lines, printed, spans, held, isFull, end };
      } catch (error) {
        // A power cut can keep the end of a write and lose its middle.
        if (!(error instanceof SyntaxError)) throw error;
      }
    }
    return { chunks: 0, lines: 0, printed: 0, spans: [], end: 0 };
  }

  /** From the chunk that holds the line after the first `skip`. */
  async *chunks({ end }: LogTail, skip = 0): AsyncGenerator<StoredChunk> {
    for (let start = skip > 0 ? await this.#bisect(skip, end) : 0; start < end; ) {
      const { chunk, next } = await this.#chunkAt(start);
      yield chunk;
      start = next;
    }
  }

  async #bisect(skip: number, end: number): Promise<number> {
    let low = 0;
    let high = end;
    while (low < high) {
      const start = await this.#startOfChunk(Math.floor((low + high) / 2));
      const { chunk, next } = await this.#chunkAt(start);
      if (chunk.lines <= skip) low = next;
      else high = start;
    }
    return low;
  }

  async #startOfChunk(offset: number): Promise<number> {
    for (let to = offset; to > 0; to -= STRIDE) {
      const from = Math.max(to - STRIDE, 0);
      const newline = (await this.#read(from, to)).lastIndexOf(NEWLINE);
      if (newline >= 0) return from + newline + 1;
    }
    return 0;
  }

  async #chunkAt(start: number): Promise<{ chunk: StoredChunk; next: number }> {
    const parts: Buffer[] = [];
    for (let from = start; from < this.size; from += STRIDE) {
      const part = await this.#read(from, Math.min(from + STRIDE, this.size));
      const newline = part.indexOf(NEWLINE);
      parts.push(newline < 0 ? part : part.subarray(0, newline));
      if (newline >= 0) return { chunk: JSON.parse(String(Buffer.concat(parts))), next: from + newline + 1 };
    }
    throw new Error(`the log has no whole chunk at byte ${start}`);
  }
}

/** Cuts off whatever a crash or a full disk left half-written. */
export async function resumeLog(path: string): Promise<LogTail> {
  const content = new LogContent(Bun.file(path));
  const tail = await content.tail();
  if (tail.end < content.size) await truncate(path, tail.end);
  return tail;
}

/** The next chunk's line in the file. */
function encodeChunk(
  before: LogTail,
  blocks: LogBlock[],
  held?: string,
  isFull?: true,
): { totals: LogTotals; record: Buffer } {
  const spans = new Map(before.spans.map((span) => [span.step, span]));
  let { lines } = before;
  for (const { step, text } of blocks) {
    const first = spans.get(step)?.first ?? lines + 1;
    lines += countLines(text);
    spans.set(step, { step, first, last: lines });
  }
  const printed = before.printed + bytesOf(blocks);
  const totals: LogTotals = { chunks: before.chunks + 1, lines, printed, spans: [...spans.values()], held, isFull };
  const chunk: StoredChunk = { ...totals, linesBefore: before.lines, blocks };
  return { totals, record: Buffer.from(`${JSON.stringify(chunk)}\n`) };
}

/** Durable when it resolves. If the file would pass `ceiling` bytes, the chunk is cut short, and is the last. */
export async function appendChunk(
  path: string,
  before: LogTail,
  blocks: LogBlock[],
  held?: string,
  ceiling: number = Number.POSITIVE_INFINITY,
): Promise<LogTail> {
  const whole = encodeChunk(before, blocks, held);
  const fits =
    before.end + whole.record.length <= ceiling - ROOM_FOR_NOTICE - JSON.stringify(whole.totals.spans).length;
  const { totals, record } = fits ? whole : lastChunk(before, blocks, ceiling);
  const folder = dirname(path);
  const isFirst = before.chunks === 0;
  if (isFirst && (await mkdir(folder, { recursive: true }))) await syncFolder(dirname(folder));
  // The "s" is O_SYNC. Bun's appendFile takes a `flush` option and ignores it.
  await appendFile(path, record, { flag: "as" });
  if (isFirst) await syncFolder(folder);
  return { ...totals, end: before.end + record.length };
}

/** As many of the lines as there is room for, and then one that says why the log ends. */
function lastChunk(before: LogTail, blocks: LogBlock[], ceiling: number): { totals: LogTotals; record: Buffer } {
  const { step, at } = blocks.at(-1) ?? { step: before.spans.at(-1)?.step ?? 0, at: Date.now() };
  const text = `The log reached its limit of ${ceiling} bytes (log_bytes_per_job). The rest is not kept.\n`;
  const withFirst = (length: number) => {
    return encodeChunk(before, [...linesWithin(blocks, length), { step, at, kind: "warning", text }], undefined, true);
  };
  // How much a character takes in the file depends on the character, so the place to cut is found by bisecting.
  let [fitting, tooMany] = [0, Math.min(bytesOf(blocks), ceiling - before.end) + 1];
  while (tooMany - fitting > 1) {
    const length = Math.floor((fitting + tooMany) / 2);
    if (before.end + withFirst(length).record.length <= ceiling) fitting = length;
    else tooMany = length;
  }
  return withFirst(fitting);
}

/** The whole lines among the first `length` characters. */
function linesWithin(blocks: LogBlock[], length: number): LogBlock[] {
  let left = length;
  return blocks.flatMap((block) => {
    const text = left > 0 ? block.text.slice(0, block.text.lastIndexOf("\n", left - 1) + 1) : "";
    left -= block.text.length;
    return text ? [{ ...block, text }] : [];
  });
}
