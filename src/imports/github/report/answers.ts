// Asks the server about all that a survey wants, and then about the actions that those actions use.

import { usesOfSteps } from "../../../actions/nesting.ts";
import { parseAction } from "../../../workflow/parse.ts";
import { parseActionReference } from "../../../workflow/references.ts";
import type { Reading } from "./needs.ts";
import type { Equipment, Obstacles, Questions } from "./obstacles.ts";
import type { Requirement, Survey } from "./survey.ts";

/** The maps are by a want's subject. */
export type Answers = Pick<Obstacles, "default_token" | "container_actions"> & {
  reasons: Map<string, string>;
  readings: Map<string, Reading>;
  equipment: Map<string, Equipment[]>;
};

export type FindObstacles = (questions: Questions) => Promise<Obstacles>;

// The server may fetch each action, and a request should not last for minutes.
const ASKED_TOGETHER = 16;

/** The nested actions are added to the survey, at the place of the step that leads to them. */
export async function gatherAnswers(survey: Survey, ask: FindObstacles): Promise<Answers> {
  const answers: Answers = { reasons: new Map(), readings: new Map(), equipment: new Map() };
  const asked = new Set<string>();
  const next = (wants: Requirement[]): string[] => {
    const subjects = [...new Set(wants.map(({ subject }) => subject)).difference(asked)].slice(0, ASKED_TOGETHER);
    for (const subject of subjects) asked.add(subject);
    return subjects;
  };

  for (;;) {
    const subjects = { actions: next(survey.actions), calls: next(survey.calls), machines: next(survey.machines) };
    if (Object.values(subjects).flat().length === 0) return answers;
    const reply = await ask({ ...subjects, machines: subjects.machines.map((text) => JSON.parse(text)) });
    answers.default_token = reply.default_token;
    answers.container_actions = reply.container_actions;
    for (const kind of ["actions", "calls", "machines"] as const) record(answers.reasons, subjects[kind], reply[kind]);
    record(answers.equipment, subjects.machines, reply.equipment);
    record(answers.readings, subjects.actions, reply.readings);

    for (const { subject, place } of survey.actions.filter((want) => subjects.actions.includes(want.subject))) {
      for (const uses of nestedIn(subject, answers.readings.get(subject)))
        survey.actions.push({ subject: uses, place });
    }
  }
}

function record<Value>(map: Map<string, Value>, subjects: string[], values: (Value | null)[] = []): void {
  for (const [index, value] of values.entries()) if (value !== null) map.set(subjects[index] ?? "", value);
}

function nestedIn(outer: string, reading: Reading | undefined): string[] {
  const runs = reading && parseAction(reading.manifest).definition?.runs;
  if (runs?.using !== "composite") return [];
  const all = usesOfSteps(runs.steps).map((uses) => spellOutUses(uses, outer));
  return all.filter((uses) => parseActionReference(uses)?.kind === "remote");
}

/** Inside a remote action, `$/path` means that action's own repository and commit. */
export function spellOutUses(uses: string, outer: string | undefined): string {
  const [inner, around] = [uses, outer ?? ""].map(parseActionReference);
  if (inner?.kind !== "self" || around?.kind !== "remote") return uses;
  const parts = [around.host && `https://${around.host}`, around.owner, around.name, inner.path];
  return `${parts.filter(Boolean).join("/")}@${around.ref}`;
}
