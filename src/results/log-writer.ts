import { Lanes } from "../common/lanes.ts";
import { refuse } from "../common/refusal.ts";
import type { Masker } from "../protocol/masking.ts";
import type { LogBlock } from "../protocol/messages.ts";
import { type App, announce } from "../store/app.ts";
import { type Extent, LogFile } from "./log-file.ts";

export type LoggedJob = { id: number; runId: number };

const LONGEST_HELD_TEXT = 64 * 1024;

const appending = new Lanes();

/** Stores a chunk unless it is already there. Secrets are hidden again here, whatever the runner did. */
export function appendLog(app: App, job: LoggedJob, number: number, blocks: LogBlock[], masker: Masker): Promise<void> {
  return withLog(app, job, async (file, end, held) => {
    if (number < end.chunks) return;
    if (number > end.chunks) refuse("invalid", `Log chunk ${number} is out of order: the next one is ${end.chunks}.`);

    const complete = blocks.flatMap((block) => completeLines(block, held, masker));
    const sealed = held.size > 0 ? app.key.seal(`log/${job.id}`, JSON.stringify([...held])) : undefined;
    const kept = withinCeiling(complete, end.bytes, app.settings.log_bytes_per_job);
    await file.append(end, { blocks: kept, held: sealed }, countLines(kept));
  });
}

/** Stores the lines that never got their newline. */
export function closeLog(app: App, job: LoggedJob, masker: Masker): Promise<void> {
  return withLog(app, job, async (file, end, held) => {
    const blocks = [...held.values()].map((block) => ({ ...block, text: `${masker.mask(block.text)}\n` }));
    if (blocks.length > 0) await file.append(end, { blocks }, blocks.length);
  });
}

/** The unfinished line of each step. It may end in half a secret, so it waits, encrypted, for the other half. */
type Held = Map<number, LogBlock>;

function withLog(
  app: App,
  job: LoggedJob,
  work: (file: LogFile, end: Extent, held: Held) => Promise<void>,
): Promise<void> {
  return appending.run(`${app.folder}/${job.id}`, async () => {
    const file = new LogFile(app.folder, job.runId, job.id);
    const end = await file.extent();
    const sealed = end.chunks > 0 ? (await file.readChunk(end.chunks - 1)).chunk.held : undefined;
    await work(file, end, new Map(sealed ? JSON.parse(app.key.open(`log/${job.id}`, sealed)) : []));
    announce(app, `run:${job.runId}`);
  });
}

function completeLines(block: LogBlock, held: Held, masker: Masker): LogBlock[] {
  const text = (held.get(block.step)?.text ?? "") + block.text;
  const boundary = text.lastIndexOf("\n") + 1;
  let [lines, rest] = [masker.mask(text.slice(0, boundary)), text.slice(boundary)];
  if (rest.length > LONGEST_HELD_TEXT) {
    const [safe, undecided] = masker.cut(rest);
    if (safe) [lines, rest] = [`${lines}${safe}\n`, undecided];
  }
  if (rest) held.set(block.step, { ...block, text: rest });
  else held.delete(block.step);
  return lines ? [{ ...block, text: lines }] : [];
}

function withinCeiling(blocks: LogBlock[], storedBytes: number, ceiling: number): LogBlock[] {
  if (storedBytes >= ceiling) return [];
  const last = blocks.at(-1);
  if (!last || storedBytes + Buffer.byteLength(JSON.stringify({ blocks })) + 1 < ceiling) return blocks;
  const text = `The log reached its limit of ${ceiling} bytes (log_bytes_per_job). The rest is not kept.\n`;
  return [...blocks, { ...last, kind: "warning", text }];
}

function countLines(blocks: LogBlock[]): number {
  let lines = 0;
  for (const { text } of blocks) {
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines += 1;
  }
  return lines;
}
