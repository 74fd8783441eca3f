// A job's log is two append-only files. The data file has one line of JSON for each chunk. The index has one
// fixed-size entry for each chunk, saying where it ends; a chunk exists once its entry does.
import { constants } from "node:fs";
import { mkdir, open } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { LogBlock } from "../protocol/messages.ts";
import { type Content, type RangeReader, readAhead } from "../store/content.ts";

/** The first and last line that a step has printed, counting from 1. */
export type Span = { step: number; first: number; last: number };

export type StoredChunk = {
  /** Each holds whole lines. */
  blocks: LogBlock[];
  /** The sealed start of lines that have not ended yet. */
  held?: string;
  /** Of the whole log so far, so that the last chunk is an index of its steps. */
  spans: Span[];
  /** The bytes of text in the whole log so far. */
  printed: number;
};

/** How far the log reaches, up to and including some chunk. */
export type Extent = { chunks: number; lines: number; bytes: number };

/** What has to be known of a log to add to it. */
export type Tail = Omit<StoredChunk, "blocks"> & { end: Extent };

const ENTRY_BYTES = 16;
const EMPTY: Extent = { chunks: 0, lines: 0, bytes: 0 };

export function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines += 1;
  return lines;
}

export function bytesOf(blocks: LogBlock[]): number {
  return blocks.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
}

type Sources = { data: RangeReader; index: RangeReader; indexBytes: () => number };

/** A log that can be read. */
export class LogContent {
  constructor(private readonly sources: Sources) {}

  static readingAhead(data: Content, index: Content): LogContent {
    return new LogContent({ data: readAhead(data), index: readAhead(index), indexBytes: () => index.size });
  }

  async extent(): Promise<Extent> {
    return this.#extentOf(Math.floor(this.sources.indexBytes() / ENTRY_BYTES));
  }

  async tail(): Promise<Tail> {
    const end = await this.extent();
    const { held, spans = [], printed = 0 } = end.chunks > 0 ? (await this.readChunk(end.chunks - 1)).chunk : {};
    return { end, held, spans, printed };
  }

  async readChunk(number: number): Promise<{ chunk: StoredChunk; firstLine: number }> {
    const [start, end] = await Promise.all([this.#extentOf(number), this.#extentOf(number + 1)]);
    return { chunk: JSON.parse(String(await this.sources.data(start.bytes, end.bytes))), firstLine: start.lines };
  }

  /** The number of the chunk that holds a line, counting both from 0. */
  async findChunk(line: number, { chunks }: Extent): Promise<number> {
    let [low, high] = [0, chunks];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if ((await this.#extentOf(middle + 1)).lines <= line) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  async #extentOf(chunks: number): Promise<Extent> {
    if (chunks === 0) return EMPTY;
    const entry = await this.sources.index((chunks - 1) * ENTRY_BYTES, chunks * ENTRY_BYTES);
    return { chunks, lines: entry.readDoubleLE(0), bytes: entry.readDoubleLE(8) };
  }
}

/** A log on this machine, which can still grow. */
export class LogFile extends LogContent {
  readonly dataPath: string;
  readonly indexPath: string;

  constructor(dataFolder: string, runId: number, jobId: number) {
    const dataPath = join(dataFolder, "logs", String(runId), `${jobId}.log`);
    const indexPath = `${dataPath}.index`;
    super({ data: readerOf(dataPath), index: readerOf(indexPath), indexBytes: () => Bun.file(indexPath).size });
    this.dataPath = dataPath;
    this.indexPath = indexPath;
  }

  /** Durable when it resolves. Writing at the tail overwrites whatever a crash left half-written. */
  async append({ end, spans: before, printed }: Tail, blocks: LogBlock[], held?: string): Promise<Tail> {
    const spans = new Map(before.map((span) => [span.step, span]));
    let lines = end.lines;
    for (const { step, text } of blocks) {
      const first = spans.get(step)?.first ?? lines + 1;
      lines += countLines(text);
      spans.set(step, { step, first, last: lines });
    }
    const summary = { held, spans: [...spans.values()], printed: printed + bytesOf(blocks) };
    const chunk: StoredChunk = { blocks, ...summary };
    const record = Buffer.from(`${JSON.stringify(chunk)}\n`);
    const entry = Buffer.alloc(ENTRY_BYTES);
    entry.writeDoubleLE(lines, 0);
    entry.writeDoubleLE(end.bytes + record.length, 8);

    const folder = dirname(this.dataPath);
    if (end.chunks === 0) await mkdir(folder, { recursive: true });
    await writeDurably(this.dataPath, record, end.bytes);
    await writeDurably(this.indexPath, entry, end.chunks * ENTRY_BYTES);
    if (end.chunks === 0) await Promise.all([folder, dirname(folder)].map(syncFolder));
    return { ...summary, end: { chunks: end.chunks + 1, lines, bytes: end.bytes + record.length } };
  }
}

function readerOf(path: string): RangeReader {
  return async (start, end) => Buffer.from(await Bun.file(path).slice(start, end).arrayBuffer());
}

async function writeDurably(path: string, bytes: Buffer, position: number): Promise<void> {
  await using file = await open(path, constants.O_WRONLY | constants.O_CREAT);
  const { bytesWritten } = await file.write(bytes, 0, bytes.length, position);
  if (bytesWritten < bytes.length) throw new Error(`${path} could not be written in full. Is the disk full?`);
  await file.datasync();
}

async function syncFolder(path: string): Promise<void> {
  await using folder = await open(path);
  await folder.sync();
}
