import * as v from "valibot";
import { isObject } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import { hasExpression } from "../expressions/syntax.ts";
import { parseActionReference } from "../references.ts";
import {
  Amount,
  either,
  Flag,
  list,
  mapping,
  Name,
  named,
  oneOrMore,
  orExpression,
  type Read,
  refused,
  type Shape,
  Text,
  Texts,
  where,
} from "./shapes.ts";

const NAMED_SHELLS = ["bash", "sh", "python", "pwsh", "powershell", "cmd"];

export const Shell: Shape<string> = where(Text, (shell) => {
  const isUsable =
    !shell || NAMED_SHELLS.includes(shell.toLowerCase()) || shell.includes("{0}") || hasExpression(shell);
  if (isUsable) return undefined;
  return [`${quote(shell)} is not a built-in shell`, `Say where the script goes: ${quote(`${shell} {0}`)}.`];
});

export function whyNotIdentifier(id: string): [string, string] | undefined {
  if (/^[A-Za-z_][\w-]{0,99}$/.test(id)) return undefined;
  return [`${quote(id)} is not a valid id`, "Use up to 100 letters, digits, - and _, starting with a letter or _."];
}

const Uses = where(Name, (uses) => {
  if (parseActionReference(uses)) return undefined;
  const fix = "Write owner/name@ref, ./path, $/path or docker://image. Expressions are not allowed here.";
  return [`${quote(uses)} does not name an action`, fix];
});

const COMMON_KEYS = {
  id: v.optional(where(Text, whyNotIdentifier)),
  name: v.optional(Text),
  "continue-on-error": v.optional(orExpression(Flag)),
};

const WORK_KEYS = {
  ...COMMON_KEYS,
  if: v.optional(Text),
  env: v.optional(Texts),
  "timeout-minutes": v.optional(orExpression(Amount)),
  background: v.optional(Flag),
};

const RunStep = named(
  "RunStep",
  mapping({ ...WORK_KEYS, run: Text, shell: v.optional(Shell), "working-directory": v.optional(Text) }),
);
const UsesStep = named("UsesStep", mapping({ ...WORK_KEYS, uses: Uses, with: v.optional(Texts) }));
const WaitStep = mapping({ ...COMMON_KEYS, wait: oneOrMore(Name) });
const WaitAllStep = mapping({ ...COMMON_KEYS, "wait-all": v.nullable(Flag) });
const CancelStep = mapping({ ...COMMON_KEYS, cancel: Name });

export type RunStep = Read<typeof RunStep>;
export type UsesStep = Read<typeof UsesStep>;
/** A step that starts a process. */
export type WorkStep = RunStep | UsesStep;
/** A step that acts on background steps. */
export type ControlStep = Read<typeof WaitStep> | Read<typeof WaitAllStep> | Read<typeof CancelStep>;
export type ParallelStep = { parallel: WorkStep[] };
export type Step = WorkStep | ControlStep | ParallelStep;

const WorkStep: Shape<WorkStep> = either([RunStep, UsesStep], () => ParallelMember);
const ParallelStep = mapping({ parallel: list(WorkStep) });
const STEP_KINDS = [RunStep, UsesStep, WaitStep, WaitAllStep, CancelStep, ParallelStep];

export const Step: Shape<Step> = named(
  "Step",
  either(STEP_KINDS, (input): Shape<Step> => {
    if (!isObject(input)) return refused("wrong-type", "a step must be a mapping", 'Write "- run: command".');
    if ("run" in input && "uses" in input) {
      return refused("ambiguous-step", 'a step has both "run" and "uses"', 'Make it two steps: is a "-" missing?');
    }
    if ("uses" in input) return UsesStep;
    if ("wait" in input) return WaitStep;
    if ("wait-all" in input) return WaitAllStep;
    if ("cancel" in input) return CancelStep;
    if ("parallel" in input) return ParallelStep;
    return "with" in input && !("run" in input) ? UsesStep : RunStep;
  }),
);

const ParallelMember = where(Step, (step) => {
  if (("run" in step || "uses" in step) && step.background === undefined) return undefined;
  return ['"parallel" holds only "run" and "uses" steps, without "background"', "Move this step out of the group."];
}) as Shape<WorkStep>;

/** The steps with every `parallel` group opened out. */
export function flattenSteps(steps: Step[]): (WorkStep | ControlStep)[] {
  return steps.flatMap((step): (WorkStep | ControlStep)[] => ("parallel" in step ? step.parallel : [step]));
}
