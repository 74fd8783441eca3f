// What a job fetches by a name that means something else tomorrow.
import { isObject, type Json, type JsonObject, lookUp } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { isSha } from "../../git/refs.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import type { ContextPath } from "../../workflow/expressions/reads.ts";
import { resolve, resolveText } from "../../workflow/expressions/template.ts";
import { imageOf } from "../../workflow/images.ts";
import { isCheckoutAction } from "../../workflow/references.ts";
import type { StepsJob } from "../../workflow/schema/jobs.ts";
import type { UsesStep } from "../../workflow/schema/steps.ts";

/** The server does not ask registries. So a tag is believed as a runner's label is, unless it is one that is meant to move. */
export function requireFixedImages({ container, services }: StepsJob, steps: UsesStep[], scope: Scope): void {
  const imageIn = (written: Json | undefined): string =>
    imageOf(resolve(isObject(written) ? written.image : written, scope));
  const all = isObject(services) ? services : (resolve(services, scope) ?? {});
  const images = [
    ...[container, ...Object.values(all)].map((each) => imageIn(each as Json)),
    ...steps.filter(({ uses }) => uses.startsWith("docker://")).map(({ uses }) => imageOf(uses)),
  ];
  const moving = images.find((image) => image && (!/:[^/]+$/.test(image) || image.endsWith(":latest")));
  if (moving) refuse("conflict", `The image ${quote(moving)} is always the latest. Name a version or a digest.`);
}

/** Refuses a checkout of a branch or a tag. One that fetches history depends on the commit, and not only on its files. */
export function checkoutReads({ reviewos }: StepsJob, steps: UsesStep[], scope: Scope): ContextPath[] {
  const implicit = reviewos?.checkout;
  let hasHistory = typeof implicit === "object" && (implicit.depth ?? 1) !== 1;
  for (const step of steps.filter(({ uses }) => isCheckoutAction(uses))) {
    const written = (isObject(step.with) ? step.with : resolve(step.with, scope)) as JsonObject | null;
    const input = (name: string): string => resolveText(lookUp(written ?? {}, name), scope).trim();
    const own = (scope.contexts.github as JsonObject).repository;
    const isElsewhere = ![own, ""].includes(input("repository")) || input("github-server-url") !== "";
    // Inside an action, an expression reads inputs that only the runner knows.
    const isUnknown = /inputs\b/.test(`${lookUp(written ?? {}, "ref")} ${lookUp(written ?? {}, "repository")}`);
    if (isUnknown || ((isElsewhere || input("ref")) && !isSha(input("ref")))) {
      refuse("conflict", 'It checks out a branch or a tag, which can move. Leave out "ref", or name a commit.');
    }
    hasHistory ||= !["", "1"].includes(input("fetch-depth")) || input("fetch-tags").toLowerCase() === "true";
  }
  return hasHistory ? [["github", "sha"]] : [];
}
