// The files through which a step talks to the runner: GITHUB_OUTPUT, GITHUB_ENV and the rest.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { findKey } from "../../src/common/json.ts";
import { messageOf } from "../../src/common/refusal.ts";
import { quote } from "../../src/common/words.ts";
import type { Job } from "../job/job.ts";
import { readJobText, writeForJob } from "../job/job-files.ts";
import type { RunningStep } from "./running-step.ts";

/** Either would run code inside every later action. */
const BLOCKED_VARIABLES = ["NODE_OPTIONS", "BUN_OPTIONS"];

/** What a step can change, by a file or by the older command that does the same. */
export const EFFECTS = {
  setEnv({ frame, log }: RunningStep, name: string, value: string): void {
    if (BLOCKED_VARIABLES.includes(name.toUpperCase())) log.write(`${name} cannot be set through GITHUB_ENV.`, "error");
    else frame.state.env[name] = value;
  },
  addPath({ frame: { state } }: RunningStep, folder: string): void {
    if (folder) state.path = [folder, ...state.path.filter((other) => other !== folder)];
  },
  setOutput({ outputs }: RunningStep, name: string, value: string): void {
    outputs[findKey(outputs, name) ?? name] = value;
  },
  saveState({ node }: RunningStep, name: string, value: string): void {
    node.state[name] = value;
  },
};

type Reader = (step: RunningStep, text: string) => void;

function eachPair(effect: (step: RunningStep, name: string, value: string) => void): Reader {
  return (step, text) => {
    for (const [name, value] of parsePairs(text)) effect(step, name, value);
  };
}

/** Keyed as in the `github` context. */
const READERS = {
  env: eachPair(EFFECTS.setEnv),
  output: eachPair(EFFECTS.setOutput),
  state: eachPair(EFFECTS.saveState),
  path: (step, text) => {
    for (const folder of text.split(/\r?\n/)) EFFECTS.addPath(step, folder);
  },
  step_summary: (step, text) => step.log.addSummary(text),
} satisfies Record<string, Reader>;

export type CommandFiles = Record<keyof typeof READERS, string>;

const prepared = new WeakMap<Job, CommandFiles>();

/** Making five files takes about as long as a short step does, so the next step's are made while this one runs. */
export function prepareCommandFiles(job: Job): void {
  try {
    prepared.getOrInsertComputed(job, createCommandFiles);
  } catch {
    // The step that needs them tries again, and fails with the reason.
  }
}

/** Those that the next process will be given, for `github.env` and its like. */
export function upcomingCommandFiles(job: Job): Partial<CommandFiles> {
  prepareCommandFiles(job);
  return prepared.get(job) ?? {};
}

export function takeCommandFiles(job: Job): CommandFiles {
  const files = prepared.get(job) ?? createCommandFiles(job);
  prepared.delete(job);
  return files;
}

function createCommandFiles({ folders }: Job): CommandFiles {
  const id = crypto.randomUUID();
  const entries = Object.keys(READERS).map((name) => [name, join(folders.commandFiles, `${name}_${id}`)] as const);
  for (const [, path] of entries) writeForJob(path, "", 0o666);
  return Object.fromEntries(entries) as CommandFiles;
}

/** Returns what was wrong with the files. They are read even after a failure, and one bad file spoils no other. */
export function applyCommandFiles(step: RunningStep, files: CommandFiles): Error[] {
  return Object.entries(READERS).flatMap(([name, read]) => {
    const path = files[name as keyof CommandFiles];
    try {
      if (lstatSync(path, { throwIfNoEntry: false })?.size) read(step, readJobText(step.frame.job, path));
      return [];
    } catch (error) {
      return [new Error(`Could not read GITHUB_${name.toUpperCase()}: ${messageOf(error)}`)];
    }
  });
}

/** Reads `name=value` lines and `name<<END` blocks. Whichever of `=` and `<<` comes first decides the form. */
export function* parsePairs(text: string): Generator<[name: string, value: string]> {
  const lines = text.split("\n");
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (line === "") continue;
    const [, name, separator, rest = ""] = /^(.*?)(=|<<)(.*)$/s.exec(line) ?? [];
    if (!name || (separator === "<<" && !rest)) {
      throw new Error(
        `line ${index + 1}, ${quote(line.slice(0, 200))}, is not name=value. For several lines, write name<<END.`,
      );
    }
    if (separator === "=") {
      yield [name, rest];
      continue;
    }
    const end = lines.indexOf(rest, index + 1);
    if (end < 0) throw new Error(`the value of ${quote(name)} never ends. Put ${quote(rest)} on a line of its own.`);
    yield [name, lines.slice(index + 1, end).join("\n")];
    index = end;
  }
}
