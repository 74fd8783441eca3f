// What a job hands on once its steps have ended: its outputs, and its environment's address.
import { messageOf } from "../../src/common/refusal.ts";
import { quote } from "../../src/common/words.ts";
import type { Annotation, Report } from "../../src/protocol/messages.ts";
import { resolveText } from "../../src/workflow/expressions/template.ts";
import { scopeOf } from "../steps/frame.ts";
import type { Frame } from "../steps/running-step.ts";
import type { StepLog } from "./step-log.ts";

type Results = { outputs: Report["outputs"]; url?: string };

const LONGEST_URL = 2000;

export function collectResults(frame: Frame, addLog: (name: string) => StepLog): Results {
  const { job, state } = frame;
  const annotations: Annotation[] = [];
  const evaluate = (subject: string, template: string | undefined): string => {
    try {
      const value = resolveText(template, scopeOf(frame));
      if (job.journal.masker.mask(value) === value) return value;
      annotations.push({ level: "warning", message: `${subject} may hold a secret, so it is left out.` });
    } catch (error) {
      const message = `${subject} is broken. ${messageOf(error)}`;
      annotations.push({ level: "error", message });
      state.failure ??= { reason: message };
    }
    return "";
  };

  const { outputs: templates = {}, environment } = job.assignment.job;
  const outputs = Object.entries(templates)
    .map(([name, template]): [string, string] => [name, evaluate(`The output ${quote(name)}`, template)])
    .filter(([, value]) => value !== "");
  const url = evaluate("The environment's url", environment?.url).trim();

  if (annotations.length > 0) {
    const log = addLog("Complete job");
    log.start();
    for (const annotation of annotations) log.annotate(annotation);
    log.finish(annotations.some(({ level }) => level === "error") ? "failed" : "succeeded");
  }
  return { outputs, url: url && url.length <= LONGEST_URL ? url : undefined };
}
