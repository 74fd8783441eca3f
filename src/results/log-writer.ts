import { KeyedMutex } from "../common/keyed-mutex.ts";
import { refuse } from "../common/refusal.ts";
import type { Masker } from "../protocol/masking.ts";
import type { LogBlock } from "../protocol/messages.ts";
import { type App, announce } from "../store/app.ts";
import type { LogTail } from "../store/log-tail.ts";
import { appendChunk, logPath, resumeLog } from "./log-file.ts";

export type LoggedJob = { id: number; runId: number };

const LONGEST_HELD_TEXT = 64 * 1024;

const appending = new KeyedMutex();

/** Stores a chunk unless it is already there. Secrets are hidden again here, whatever the runner did. */
export function appendLog(app: App, job: LoggedJob, number: number, blocks: LogBlock[], masker: Masker): Promise<void> {
  return extend(app, job, ({ chunks }, held) => {
    if (number < chunks) return undefined;
    if (number > chunks) refuse("invalid", `Log chunk ${number} is out of order: the next one is ${chunks}.`);
    return blocks.flatMap((block) => completeLines(block, held, masker));
  });
}

/** Stores the lines that never got their newline. */
export function closeLog(app: App, job: LoggedJob, masker: Masker): Promise<void> {
  return extend(app, job, (_tail, held) => {
    const blocks = [...held.values()].map((block) => ({ ...block, text: `${masker.mask(block.text)}\n` }));
    held.clear();
    return blocks.length > 0 ? blocks : undefined;
  });
}

/** The unfinished line of each step. It may end in half a secret, so it waits, encrypted, for the other half. */
type Held = Map<number, LogBlock>;

/** `choose` returns the next chunk's blocks, if there is to be one, and leaves in `held` what is to wait. */
function extend(
  app: App,
  job: LoggedJob,
  choose: (tail: LogTail, held: Held) => LogBlock[] | undefined,
): Promise<void> {
  return appending.run(`${app.folder}/${job.id}`, async () => {
    const path = logPath(app.folder, job);
    const place = `log/${job.id}`;
    const tail = app.logTails.find(job.id) ?? (await resumeLog(path));
    if (tail.isFull) return;
    const held: Held = new Map(tail.held ? JSON.parse(app.key.open(place, tail.held)) : []);
    const blocks = choose(tail, held);
    if (!blocks) return;
    const sealed = held.size > 0 ? app.key.seal(place, JSON.stringify([...held])) : undefined;
    // If the write fails, the next one has to find out how much of it was made.
    app.logTails.forget(job.id);
    app.logTails.set(job.id, await appendChunk(path, tail, blocks, sealed, app.settings.log_bytes_per_job));
    announce(app, `log:${job.id}`);
  });
}

function completeLines(block: LogBlock, held: Held, masker: Masker): LogBlock[] {
  const text = (held.get(block.step)?.text ?? "") + block.text;
  const boundary = text.lastIndexOf("\n") + 1;
  let lines = masker.mask(text.slice(0, boundary));
  let rest = text.slice(boundary);
  if (rest.length > LONGEST_HELD_TEXT) {
    const [safe, undecided] = masker.cut(rest);
    if (safe) {
      lines += `${safe}\n`;
      rest = undecided;
    }
  }
  if (rest) held.set(block.step, { ...block, text: rest });
  else held.delete(block.step);
  return lines ? [{ ...block, text: lines }] : [];
}
