// A `reviewos:` key has to suit the kind of job that it is on, and the keys beside it.

import { findKey, isObject, type Json, type JsonObject } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import { hasExpression } from "../expressions/syntax.ts";
import type { Fault } from "../problem.ts";
import { EXTENSION_KEYS, type Extensions, type JobKind, kindOf } from "../schema/extensions.ts";
import { jobsOf } from "./written.ts";

type Key = keyof Extensions;

const FOR_EVERY_KIND: Key[] = [
  "branches",
  "skip",
  "allow-dependency-failure",
  "cancel-on-build-failing",
  "group",
  "notify",
];

/** A barrier or a gate that vanished when no file matched would change the graph, or approve itself. */
const KEYS_OF: Record<Exclude<JobKind, "steps">, Key[]> = {
  wait: ["wait", ...FOR_EVERY_KIND],
  block: ["block", ...FOR_EVERY_KIND],
  await: ["await", "if-changed", "soft-fail", ...FOR_EVERY_KIND],
  trigger: ["trigger", "if-changed", "soft-fail", "adjustments", ...FOR_EVERY_KIND],
  call: ["if-changed", "adjustments", ...FOR_EVERY_KIND],
};

export function* checkExtensions(root: Json): Generator<Fault> {
  for (const [id, job] of Object.entries(jobsOf(root))) {
    if (!isObject(job) || !isObject(job.reviewos)) continue;
    for (const [key, message, fix] of complaints(job, job.reviewos)) {
      yield { rule: "extension", path: ["jobs", id, "reviewos", key], atKey: true, message, fix };
    }
  }
}

function* complaints(job: JsonObject, extensions: JsonObject): Generator<[key: string, message: string, fix: string]> {
  const kind = kindOf(job);
  for (const key of Object.keys(extensions).filter((name) => Object.hasOwn(EXTENSION_KEYS, name)) as Key[]) {
    if (kind !== "steps" && !KEYS_OF[kind].includes(key)) {
      const noun = kind === "call" ? "job that calls a workflow" : `${quote(kind)} job`;
      yield [key, `${quote(key)} cannot be on a ${noun}`, "Move it to a job of its own, or remove it."];
    } else if ((key === "concurrency" || key === "concurrency-method") && !extensions["concurrency-group"]) {
      yield [key, `${quote(key)} has no group to apply to`, 'Name one with "concurrency-group".'];
    } else if (key === "adjustments") {
      const fault = whyNotAdjustable(job.strategy, extensions.adjustments);
      if (fault) yield [key, fault, 'Name values of this job\'s "strategy.matrix" under "with".'];
    } else if (key === "checkout" && JSON.stringify(job.steps ?? []).match(/"uses":"actions\/checkout@/i)) {
      yield [key, '"checkout" has no effect on a job that uses actions/checkout', "Keep one of the two."];
    }
  }
}

function whyNotAdjustable(strategy: Json | undefined, adjustments: Json | undefined): string | undefined {
  const matrix = isObject(strategy) ? strategy.matrix : strategy;
  if (!matrix) return '"adjustments" has no matrix to adjust';
  if (!isObject(matrix) || hasExpression(JSON.stringify(matrix))) return undefined;

  const keys = Object.assign({}, matrix, ...[matrix.include ?? []].flat());
  const named = [adjustments ?? []]
    .flat()
    .flatMap((entry) => (isObject(entry) && isObject(entry.with) ? Object.keys(entry.with) : []));
  const stray = named.find((name) => findKey(keys, name) === undefined);
  return stray && `an adjustment names ${quote(stray)}, which the matrix does not have`;
}
