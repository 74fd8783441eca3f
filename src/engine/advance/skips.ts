// The `reviewos:` keys that rule a job out. They read only the event, so they are decided without waiting for needs.
import { allOf, quote } from "../../common/words.ts";
import { branchOf, shortName } from "../../git/refs.ts";
import { matcher } from "../../workflow/patterns.ts";
import type { Job } from "../records/jobs.ts";
import type { RunInput } from "../records/runs.ts";
import type { Graph } from "./graph.ts";

export function whySkipped(graph: Graph, job: Job): string | undefined {
  const { skip, branches, "if-changed": globs } = graph.definition(job).reviewos ?? {};
  const { run, input } = graph.facts;
  if (skip) return skipReason(skip);
  if (branches && !isOnBranch(branches, branchOf(run.ref))) {
    return `${quote(shortName(run.ref))} does not match its branches: ${allOf(branches)}.`;
  }
  if (globs && knownChanges(input)?.some(matcher(globs)) === false) {
    return `No changed file matches if-changed: ${allOf(globs)}.`;
  }
  return undefined;
}

export function skipReason(skip: string | true): string {
  return skip === true ? "The workflow says to skip it." : skip;
}

/** An exclusion beats an inclusion wherever it stands, and exclusions alone mean everywhere else. */
function isOnBranch(patterns: string[], branch: string | undefined): boolean {
  const excluded = patterns.flatMap((pattern) => (pattern.startsWith("!") ? [pattern.slice(1)] : []));
  const included = patterns.filter((pattern) => !pattern.startsWith("!"));
  if (branch === undefined) return included.length === 0;
  return !matcher(excluded)(branch) && (included.length === 0 || included.includes("*") || matcher(included)(branch));
}

/** A job that runs needlessly costs minutes, and one wrongly skipped hides a broken commit. So doubt means unknown. */
function knownChanges({ changed, payload }: RunInput): string[] | undefined {
  return changed?.length && !payload.forced ? changed : undefined;
}
