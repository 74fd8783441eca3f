// A run's logs as a zip, laid out as GitHub's is, since `gh run view --log` finds each job and step by its file's name.
import { Readable } from "node:stream";
import type { ZipEntry as Entry } from "node:zlib";
import { githubStepNumber } from "../github/runs.ts";
import type { App } from "../store/app.ts";
import { logSpans, readLog, streamLog } from "./log-reader.ts";
import type { LoggedJob } from "./log-writer.ts";
import { listSteps } from "./steps.ts";

const LONGEST_NAME = 90;
const LINES_AT_ONCE = 5000;

function asFileName(name: string): string {
  const safe = name
    .replace(/[/\\:\p{Cc}]/gu, "")
    .slice(0, LONGEST_NAME)
    .toWellFormed()
    .trim();
  return /^\.*$/.test(safe) ? "_" : safe;
}

export async function zipLogs(app: App, jobs: (LoggedJob & { name: string })[]): Promise<AsyncIterable<Uint8Array>> {
  const { createZipArchive, ZipEntry } = await import("node:zlib");
  const entry = (path: string, text: AsyncIterable<string>): Entry => {
    return ZipEntry.createStream(path, Readable.from(text, { objectMode: false }));
  };
  async function* entries(): AsyncGenerator<Entry> {
    for (const [index, job] of jobs.entries()) {
      const folder = asFileName(job.name);
      yield entry(`${index}_${folder}.txt`, streamLog(app, job));
      const names = new Map(listSteps(app.db, job.id).map(({ number, name }) => [number, name]));
      for (const span of await logSpans(app, job)) {
        yield entry(
          `${folder}/${githubStepNumber(span.step)}_${asFileName(names.get(span.step) ?? "")}.txt`,
          linesOf(app, job, span),
        );
      }
    }
  }
  return createZipArchive(entries());
}

async function* linesOf(
  app: App,
  job: LoggedJob,
  span: { step: number; first: number; last: number },
): AsyncGenerator<string> {
  for (let before = span.first - 1; before < span.last; before += LINES_AT_ONCE) {
    const { lines } = await readLog(app, job, before, Math.min(LINES_AT_ONCE, span.last - before));
    yield lines.flatMap(({ step, text }) => (step === span.step ? `${Bun.stripANSI(text)}\n` : [])).join("");
  }
}
