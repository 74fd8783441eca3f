// Whether the checks on a commit meet the names that a branch requires.
import { quote } from "../common/words.ts";
import type { Check } from "./checks.ts";

type Reported = Pick<Check, "name" | "state" | "caveat">;

export type Requirement = { name: string; verdict: "passed" | "pending" | "missing" | "failed"; reason: string };

/** `test (20)` is part of `test`, and `release / build` of `release`. */
function isPartOf(name: string, whole: string): boolean {
  return name.startsWith(`${whole} (`) || name.startsWith(`${whole} / `);
}

/** The checks that answer for a required name. */
export function checksFor<Item extends Pick<Check, "name" | "state">>(required: string, checks: Item[]): Item[] {
  const own = checks.filter(({ name }) => name === required || isPartOf(name, required));
  // A matrix or call that has not been expanded, or never will be, answers for the jobs it would have had.
  return own.length > 0 ? own : checks.filter(({ name, state }) => state !== "succeeded" && isPartOf(required, name));
}

function whyFailed({ state, caveat }: Reported): string | undefined {
  if (state === "failed") return "failed";
  if (state === "cancelled") return "was cancelled";
  return caveat === "prevented" ? "was skipped, because a job that it needs did not succeed" : undefined;
}

export function judgeRequirement(name: string, checks: Reported[]): Requirement {
  const answers = checksFor(name, checks);
  const judged = (verdict: Requirement["verdict"], what: string): Requirement => {
    return { name, verdict, reason: `The required check ${quote(name)} ${what}.` };
  };
  if (answers.length === 0) return judged("missing", "has not reported");
  const failure = answers.map(whyFailed).find(Boolean);
  if (failure) return judged("failed", failure);
  const isPending = answers.some(({ state }) => state === "queued" || state === "running");
  return isPending ? judged("pending", "has not finished") : judged("passed", "passed");
}

export function unmetRequirements(names: string[], checks: Reported[]): Requirement[] {
  return names.map((name) => judgeRequirement(name, checks)).filter(({ verdict }) => verdict !== "passed");
}
