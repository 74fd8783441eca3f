// The names that a job would have reported under, had it run. A branch may require any of them.
import { lastReporterOf } from "../../forge/checks.ts";
import { listRules } from "../../forge/protection.ts";
import type { Db } from "../../store/database.ts";
import { withinEffortLimit } from "../../workflow/effort.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import { ExpressionError, hasExpression, splitTemplate } from "../../workflow/expressions/syntax.ts";
import { expectMapping, resolve, resolveText } from "../../workflow/expressions/template.ts";
import { expandMatrix } from "../../workflow/matrix.ts";
import type { JobDefinition } from "../../workflow/schema/jobs.ts";
import { fullName, plainName } from "../advance/names.ts";
import type { Job } from "../records/jobs.ts";

/** `path` is that of the run's workflow file, and `call` the job that called the file which defines this one. */
export type SkippedJob = Pick<Job, "repositoryId" | "caller" | "key"> & { path: string; call?: Job };

/** A fixed name is given once, because `test` answers for `test (20)`. */
export function namesOfSkippedJob(db: Db, job: SkippedJob, definition: JobDefinition, scope: Scope): string[] {
  const { name: template, strategy } = definition;
  const plain = [fullName(job.call, plainName(job.key, definition))];
  if (!hasExpression(template)) return plain;

  // The jobs that it needs may not have run either, and their outputs are then empty rather than known.
  const readsNeeds = /\$\{\{.*\bneeds\b/i.test(JSON.stringify([template, strategy]));
  const computed = readsNeeds ? undefined : computeNames(definition, scope);
  const names = computed?.map((name) => fullName(job.call, name || job.key)) ?? requiredNamesLike(db, job, template);
  return names.length > 0 ? [...new Set(names)] : plain;
}

function computeNames(definition: JobDefinition, scope: Scope): string[] | undefined {
  try {
    return withinEffortLimit(() => {
      const { matrix } = expectMapping("strategy", resolve(definition.strategy, scope));
      const legs = matrix === undefined ? [{ values: null }] : expandMatrix(expectMapping("matrix", matrix));
      return legs.map(({ values }, index) => {
        const strategy = { "job-index": index, "job-total": legs.length };
        return resolveText(definition.name, { contexts: { ...scope.contexts, strategy, matrix: values } }).trim();
      });
    });
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return undefined;
  }
}

/** The required names that the template could give, less those that are known to be somebody else's to report. */
function requiredNamesLike(db: Db, job: SkippedJob, template: string): string[] {
  const pieces = fixedPieces(template);
  const isOurs = (name: string): boolean => {
    const reporter = lastReporterOf(db, job.repositoryId, name);
    if (reporter)
      return reporter.origin.startsWith(`${job.path} (`) && reporter.slot.startsWith(`${job.caller}${job.key}:`);
    // A name that is all expression would stand for every check that has yet to report.
    return pieces.some((piece) => piece.trim());
  };
  const [first = "", ...rest] = pieces;
  const wanted = [job.call ? `${job.call.name} / ${first}` : first, ...rest];
  const required = listRules(db, job.repositoryId).flatMap(({ requiredChecks }) => requiredChecks);
  return required.filter((name) => fits(name, wanted) && isOurs(name));
}

/** The text before, between and after the expressions. */
function fixedPieces(template: string): string[] {
  const segments = splitTemplate(template.trim()).map((segment) => ("text" in segment ? segment.text : "\0"));
  return segments.join("").split("\0");
}

function fits(name: string, [first = "", ...rest]: string[]): boolean {
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const piece of rest) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return name.endsWith(rest.at(-1) ?? "");
}
