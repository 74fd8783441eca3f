// Step ids are distinct, and `wait` and `cancel` name background steps that came earlier.

import { isObject, type Json, type JsonObject } from "../../common/json.ts";
import { quote, suggest } from "../../common/words.ts";
import type { Fault, Path } from "../problem.ts";
import { jobsOf } from "./written.ts";

type Located = { step: JsonObject; path: Path };

export function* checkSteps(root: Json): Generator<Fault> {
  for (const [id, job] of Object.entries(jobsOf(root))) {
    if (isObject(job)) yield* checkJob(locateSteps(job.steps, ["jobs", id, "steps"]));
  }
}

function locateSteps(steps: Json | undefined, path: Path): Located[] {
  if (!Array.isArray(steps)) return [];
  return steps.flatMap((step, index) => {
    if (!isObject(step)) return [];
    return [{ step, path: [...path, index] }, ...locateSteps(step.parallel, [...path, index, "parallel"])];
  });
}

function* checkJob(steps: Located[]): Generator<Fault> {
  const ids = new Set<string>();
  const inBackground: string[] = [];
  for (const { step, path } of steps) {
    for (const key of ["wait", "cancel"]) {
      for (const target of [step[key] ?? []].flat().map(String)) {
        if (inBackground.includes(target.toLowerCase())) continue;
        const message = `${quote(target)} is not the id of an earlier background step`;
        const fix = inBackground.length > 0 ? suggest(target, inBackground) : 'Give that step "background: true".';
        yield { rule: "unknown-step", path: [...path, key], message, fix };
      }
    }

    if (typeof step.id !== "string") continue;
    if (ids.has(step.id.toLowerCase())) {
      const message = `two steps have the id ${quote(step.id)}`;
      yield { rule: "duplicate-step", path: [...path, "id"], message, fix: "Rename one of the two." };
    }
    ids.add(step.id.toLowerCase());
    if (step.background === true) inBackground.push(step.id.toLowerCase());
  }
}
