// What a local run shows: every line in a pipe, and on a terminal a board of jobs that is redrawn in place.
import { duration } from "../../common/time.ts";
import type { Job } from "../../engine/records/jobs.ts";
import type { LogBlock } from "../../protocol/messages.ts";
import { isFinished } from "../../protocol/states.ts";
import { countLines } from "../../results/log-file.ts";
import { plainText, readBlocks, readLog } from "../../results/log-reader.ts";
import { failingSteps, listSteps } from "../../results/steps.ts";
import type { App } from "../../store/app.ts";
import { harmless, LiveLines, paint, stateLabel, table } from "../terminal.ts";

const LINES_READ_AT_ONCE = 50_000;
const LINES_OF_A_FAILURE = 40;

export type Display = {
  /** Called whenever something may have changed. */
  show(jobs: Job[]): Promise<void>;
  /** Gets out of the way of something else that writes to the terminal. */
  clear(): void;
};

type Output = NodeJS.WriteStream;

function write(output: Output, text: string): Promise<unknown> {
  return new Promise((resolve) => output.write(text, resolve));
}

export function summary(jobs: Job[], note: (job: Job) => string = ({ reason }) => reason ?? ""): string {
  const rows = jobs.map((job) => {
    const took = job.startedAt === null ? "" : duration((job.finishedAt ?? Date.now()) - job.startedAt);
    return [stateLabel(job.state), harmless(job.name), took, paint("gray", harmless(note(job)).replaceAll("\n", " "))];
  });
  return table(rows);
}

function withPrefix(jobPrefix: string, { kind, text }: LogBlock): string {
  const prefix = jobPrefix + plainText({ kind, text: "" }).slice(0, -1);
  return `${prefix}${text.slice(0, -1).split("\n").join(`\n${prefix}`)}\n`;
}

export function plainLines(app: App, output: Output): Display {
  const printed = new Map<number, number>();
  const complete = new Set<number>();
  const printNewLines = async (job: Job): Promise<void> => {
    const prefix = paint("gray", `[${harmless(job.name)}] `);
    for await (const blocks of readBlocks(app, job, printed.get(job.id) ?? 0)) {
      const shown = blocks.filter(({ kind }) => kind !== "endgroup" && kind !== "command");
      await write(output, shown.map((block) => withPrefix(prefix, block)).join(""));
      const lines = Math.sumPrecise(blocks.map(({ text }) => countLines(text)));
      printed.set(job.id, (printed.get(job.id) ?? 0) + lines);
    }
  };
  return {
    async show(jobs) {
      for (const job of jobs.filter(({ id, startedAt }) => startedAt !== null && !complete.has(id))) {
        await printNewLines(job);
        if (isFinished(job.state)) complete.add(job.id);
      }
    },
    clear() {},
  };
}

export function liveBoard(app: App, output: Output): Display {
  const explained = new Set<number>();
  const board = new LiveLines(output);
  const clear = (): void => board.draw("");
  const doing = (job: Job): string => {
    return listSteps(app.db, job.id).findLast(({ state }) => state === "running")?.name ?? job.reason ?? "";
  };
  return {
    clear,
    async show(jobs) {
      const failures = jobs.filter(({ id, state }) => state === "failed" && !explained.has(id));
      const explanations = await Promise.all(failures.map((job) => explainFailure(app, job)));
      for (const { id } of failures) explained.add(id);

      // The board has to fit the screen to be redrawn, so jobs that have ended give way first.
      const room = Math.max(board.height - 2, 1);
      const shown = jobs.length > room ? jobs.filter(({ state }) => !isFinished(state)).slice(0, room) : jobs;
      if (explanations.length > 0) {
        clear();
        await write(output, explanations.join(""));
      }
      board.draw(summary(shown, doing));
    },
  };
}

async function explainFailure(app: App, job: Job): Promise<string> {
  const [step] = failingSteps(app.db, job.id);
  if (!step) return "";
  const { lines } = await readLog(app, job, -LINES_READ_AT_ONCE, LINES_READ_AT_ONCE);
  const last = lines.filter((line) => line.step === step.number && line.kind !== "command").slice(-LINES_OF_A_FAILURE);
  return `${paint("red", harmless(`── ${job.name}: ${step.name}`))}\n${last.map(plainText).join("")}\n`;
}
