import { refuse } from "../../common/refusal.ts";
import { oneOf } from "../../common/words.ts";
import type { Repository } from "../repositories.ts";
import { MERGE_METHODS, type MergeMethod } from "./pulls.ts";

export function allowedMethods({ mergeMethods }: Repository): MergeMethod[] {
  return MERGE_METHODS.filter((method) => mergeMethods.split(",").includes(method));
}

export function whyMethodIsOff(repository: Repository, method: MergeMethod): string | undefined {
  const allowed = allowedMethods(repository);
  if (allowed.includes(method)) return undefined;
  return `${repository.fullName} does not allow the method "${method}". Use ${oneOf(allowed)}.`;
}

/** The method that was asked for, or else the first that the repository allows. */
export function chooseMethod(repository: Repository, asked: MergeMethod | undefined): MergeMethod {
  const method = asked ?? allowedMethods(repository)[0] ?? "merge";
  const reason = whyMethodIsOff(repository, method);
  return reason ? refuse("conflict", reason) : method;
}
