// Actions for which the runner does the work itself, and which are therefore never fetched.
import { isObject, lookUp } from "../../common/json.ts";
import { coverageSettingsOf } from "../../coverage/settings.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { holdersFor } from "../../secrets/holders.ts";
import { listSecrets } from "../../secrets/secrets.ts";
import type { App } from "../../store/app.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import type { ContextPath } from "../../workflow/expressions/reads.ts";
import { resolveText } from "../../workflow/expressions/template.ts";
import { isCheckoutAction, isCodecovAction, parseActionReference } from "../../workflow/references.ts";
import type { UsesStep } from "../../workflow/schema/steps.ts";
import type { Job } from "../records/jobs.ts";

export function hasStandIn({ db, settings }: App, { repositoryId }: Job, uses: string): boolean {
  if (isCheckoutAction(uses)) return settings.actions_host === undefined;
  return isCodecovAction(parseActionReference(uses)) && coverageSettingsOf(db, repositoryId).codecovStandIn !== "never";
}

/** With a token the real action runs after all, and the service that it uploads to wants a report for each commit. */
export function codecovReads(
  { db }: App,
  job: Job,
  steps: UsesStep[],
  tokensInEnv: string[],
  scope: Scope,
): ContextPath[] {
  const uploads = steps.filter(({ uses }) => isCodecovAction(parseActionReference(uses)));
  if (uploads.length === 0 || coverageSettingsOf(db, job.repositoryId).codecovStandIn === "always") return [];
  const stored = listSecrets(db, holdersFor(requireRepository(db, job.repositoryId)));
  const contexts = { ...scope.contexts, secrets: Object.fromEntries(stored.map(({ name }) => [name, "set"])) };
  const tokens = uploads.map((step) => (isObject(step.with) ? lookUp(step.with, "token") : step.with));
  return [...tokens, ...tokensInEnv].some((token) => resolveText(token, { contexts }).trim())
    ? [["github", "sha"]]
    : [];
}
