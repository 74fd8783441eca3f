// Job ids are valid and distinct, and `needs` forms a graph with no missing job and no cycle.

import { findKey, isObject, type Json, type JsonObject } from "../../common/json.ts";
import { quote, suggest } from "../../common/words.ts";
import { impliedNeeds } from "../barriers.ts";
import type { Fault, Path } from "../problem.ts";
import { whyNotIdentifier } from "../schema/steps.ts";
import { jobsOf } from "./written.ts";

type Edge = { name: string; path: Path };

/** `existing` is the jobs that a run already has, which uploaded jobs may need but not replace. */
export function* checkNeeds(root: Json, existing: string[] = []): Generator<Fault> {
  const jobs = jobsOf(root);
  const ids = Object.keys(jobs);
  const known = { ...Object.fromEntries(existing.map((id) => [id, null])), ...jobs };
  const seen = new Set(existing.map((id) => id.toLowerCase()));

  for (const id of ids) {
    const at = { path: ["jobs", id], atKey: true };
    const [message, fix] = whyNotIdentifier(id) ?? [];
    if (message && fix) yield { rule: "job-id", ...at, message, fix };
    if (seen.has(id.toLowerCase())) {
      const message = `there is already a job named ${quote(id)} (ids ignore case)`;
      yield { rule: "duplicate-key", ...at, message, fix: "Rename one of the two." };
    }
    seen.add(id.toLowerCase());

    for (const { name, path } of edgesOf(jobs, id)) {
      if (findKey(known, name) !== undefined) continue;
      const message = `job ${quote(id)} needs ${quote(name)}, but no job has that name`;
      const others = Object.keys(known)
        .filter((other) => other !== id)
        .slice(0, 200);
      yield { rule: "unknown-job", path, message, fix: suggest(name, others) };
    }
  }
  yield* findCycles(jobs);
}

function edgesOf(jobs: JsonObject, id: string): Edge[] {
  const job = jobs[id];
  const needs = isObject(job) ? job.needs : undefined;
  const path = ["jobs", id, "needs"];
  if (typeof needs === "string") return [{ name: needs, path }];
  if (!Array.isArray(needs)) return [];
  return needs.flatMap((name, index) => (typeof name === "string" ? [{ name, path: [...path, index] }] : []));
}

function findCycles(jobs: JsonObject): Fault[] {
  const faults: Fault[] = [];
  const visited = new Set<string>();
  const trail: string[] = [];
  const implied = impliedNeeds(jobs);

  const visit = (id: string): void => {
    if (visited.has(id)) return;
    visited.add(id);
    trail.push(id);
    const byBarrier = (implied.get(id) ?? []).map((name) => ({ name, path: ["jobs", id] }));
    for (const { name, path } of [...edgesOf(jobs, id), ...byBarrier]) {
      const needed = findKey(jobs, name);
      if (needed === undefined) continue;
      if (trail.includes(needed)) {
        const chain = [...trail.slice(trail.indexOf(needed)), needed].join(" → ");
        const fix = `Remove one of these "needs", so that one job can go first.`;
        faults.push({ rule: "needs-cycle", path, message: `jobs wait for each other: ${chain}`, fix });
      }
      visit(needed);
    }
    trail.pop();
  };
  Object.keys(jobs).forEach(visit);
  return faults;
}
