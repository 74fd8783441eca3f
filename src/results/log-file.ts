// A job's log is two append-only files. The data file has one line of JSON for each chunk. The index has one
// fixed-size entry for each chunk, saying where it ends; a chunk exists once its entry does.
import { constants } from "node:fs";
import { mkdir, open } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { LogBlock } from "../protocol/messages.ts";

/** Every block holds whole lines. `held` is the sealed start of lines that have not ended yet. */
export type StoredChunk = { blocks: LogBlock[]; held?: string };

/** How far the log reaches, up to and including some chunk. */
export type Extent = { chunks: number; lines: number; bytes: number };

const ENTRY_BYTES = 16;
const EMPTY: Extent = { chunks: 0, lines: 0, bytes: 0 };

export class LogFile {
  readonly #data: string;
  readonly #index: string;

  constructor(dataFolder: string, runId: number, jobId: number) {
    this.#data = join(dataFolder, "logs", String(runId), `${jobId}.log`);
    this.#index = `${this.#data}.index`;
  }

  async extent(): Promise<Extent> {
    return this.#extentOf(Math.floor(Bun.file(this.#index).size / ENTRY_BYTES));
  }

  /** Durable when it resolves. Writing at `end` overwrites whatever a crash left half-written. */
  async append(end: Extent, chunk: StoredChunk, lines: number): Promise<void> {
    const record = Buffer.from(`${JSON.stringify(chunk)}\n`);
    const entry = Buffer.alloc(ENTRY_BYTES);
    entry.writeDoubleLE(end.lines + lines, 0);
    entry.writeDoubleLE(end.bytes + record.length, 8);

    const folder = dirname(this.#data);
    if (end.chunks === 0) await mkdir(folder, { recursive: true });
    await writeDurably(this.#data, record, end.bytes);
    await writeDurably(this.#index, entry, end.chunks * ENTRY_BYTES);
    if (end.chunks === 0) await Promise.all([folder, dirname(folder)].map(syncFolder));
  }

  async readChunk(number: number): Promise<{ chunk: StoredChunk; firstLine: number }> {
    const [start, end] = await Promise.all([this.#extentOf(number), this.#extentOf(number + 1)]);
    return { chunk: await Bun.file(this.#data).slice(start.bytes, end.bytes).json(), firstLine: start.lines };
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
    const slice = Bun.file(this.#index).slice((chunks - 1) * ENTRY_BYTES, chunks * ENTRY_BYTES);
    const entry = Buffer.from(await slice.arrayBuffer());
    return { chunks, lines: entry.readDoubleLE(0), bytes: entry.readDoubleLE(8) };
  }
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
