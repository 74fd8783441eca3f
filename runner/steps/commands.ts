// What each workflow command does. A handler that throws fails the step.

import { resolve } from "node:path";
import { messageOf } from "../../src/common/refusal.ts";
import { firstLine } from "../../src/common/words.ts";
import type { Annotation } from "../../src/protocol/messages.ts";
import { readJobText } from "../job/job-files.ts";
import { fromCommand } from "./annotations.ts";
import { EFFECTS } from "./command-files.ts";
import type { WorkflowCommand } from "./command-syntax.ts";
import { isDebugging } from "./frame.ts";
import { type MatcherDefinition, parseMatchers } from "./matchers.ts";
import type { RunningStep } from "./running-step.ts";

type Handler = (step: RunningStep, command: WorkflowCommand) => void;

export const COMMANDS: Record<string, Handler> = {
  "add-mask": ({ frame, log }, { data }) => {
    if (data.trim()) frame.job.journal.masker.add(data);
    else log.write("add-mask was given nothing to hide.", "warning");
  },
  "set-output": (step, command) => EFFECTS.setOutput(step, nameOf(command), command.data),
  "save-state": (step, command) => EFFECTS.saveState(step, nameOf(command), command.data),
  "set-env": (step, command) => {
    requireUnsecure(step, "set-env", "GITHUB_ENV");
    EFFECTS.setEnv(step, nameOf(command), command.data);
  },
  "add-path": (step, { data }) => {
    requireUnsecure(step, "add-path", "GITHUB_PATH");
    EFFECTS.addPath(step, data);
  },
  "add-matcher": (step, { data }) => step.frame.state.matchers.add(readMatchers(step, data)),
  "remove-matcher": (step, { properties: { owner }, data }) => {
    const owners = owner ? [owner] : readMatchers(step, data).map((matcher) => matcher.owner);
    for (const name of owners) step.frame.state.matchers.remove(name);
  },
  group: ({ log }, { data }) => log.write(data.replaceAll("\n", " "), "group"),
  image: ({ log }, { data }) => log.write(firstLine(data), "image"),
  endgroup: ({ log }) => log.write("", "endgroup"),
  debug: ({ frame, log }, { data }) => {
    if (isDebugging(frame.job)) log.write(data, "debug");
  },
  notice: annotation("notice"),
  warning: annotation("warning"),
  error: annotation("error"),
};

function nameOf({ name, properties }: WorkflowCommand): string {
  if (!properties.name) throw new Error(`The ${name} command needs a name, as in ::${name} name=answer::42.`);
  return properties.name;
}

export function allowsUnsecure({ frame, env }: RunningStep, variable: string): boolean {
  return { ...frame.state.env, ...frame.env, ...env }[variable]?.toLowerCase() === "true";
}

function requireUnsecure(step: RunningStep, command: string, file: string): void {
  if (allowsUnsecure(step, "ACTIONS_ALLOW_UNSECURE_COMMANDS")) return;
  throw new Error(
    `The ${command} command is disabled, because any text that is logged could use it. Write to ${file}.`,
  );
}

function annotation(level: Annotation["level"]): Handler {
  return ({ frame, log }, command) => log.annotate(fromCommand(frame.job, level, command));
}

function readMatchers({ frame }: RunningStep, path: string): MatcherDefinition[] {
  try {
    return parseMatchers(JSON.parse(readJobText(frame.job, resolve(frame.job.folders.workspace, path.trim()))));
  } catch (error) {
    throw new Error(`${path} is not a usable problem matcher: ${messageOf(error)}`);
  }
}
