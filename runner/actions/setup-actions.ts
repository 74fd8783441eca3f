// Actions that install a tool ask github.com for it, whatever server they run under, and send along any token that
// they are given. The job's token would only be refused there, and must not leave the instance.

import { allOf } from "../../src/common/words.ts";
import { parseActionReference } from "../../src/workflow/references.ts";
import type { Variables } from "../machine/machine.ts";
import type { RunningStep } from "../steps/process.ts";

function isSetupAction(uses: string): boolean {
  const reference = parseActionReference(uses);
  return reference?.kind === "remote" && /(^|[-/])setup($|[-/])/i.test(`${reference.name}/${reference.path}`);
}

/** An empty value for each of the texts that would give the token to such an action. */
function blanks({ frame }: RunningStep, uses: string, texts: Variables): Variables {
  const token = String(frame.job.assignment.contexts.github.token);
  const holders = isSetupAction(uses) ? Object.entries(texts).filter(([, text]) => text.includes(token)) : [];
  return Object.fromEntries(holders.map(([name]) => [name, ""]));
}

export function withholdToken(step: RunningStep, uses: string, inputs: Variables): Variables {
  const withheld = blanks(step, uses, inputs);
  const names = Object.keys({ ...withheld, ...tokenOverrides(step, uses) });
  if (names.length > 0 && step.stage === "main") {
    step.log.write(`The job's token is left out of ${allOf(names)}, because a setup action would send it to GitHub.`);
  }
  return { ...inputs, ...withheld };
}

export function tokenOverrides(step: RunningStep, uses: string): Variables {
  return blanks(step, uses, { ...step.frame.state.env, ...step.frame.env, ...step.env });
}
