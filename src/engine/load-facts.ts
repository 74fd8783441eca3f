import { HOUR } from "../common/time.ts";
import { surveyFleet, whyUnclaimable } from "../fleet/waiting.ts";
import { requireRepository } from "../forge/repositories.ts";
import { holdersFor } from "../secrets/holders.ts";
import { variablesOf } from "../secrets/variables.ts";
import type { App } from "../store/app.ts";
import type { Facts } from "./advance/facts.ts";
import { listEnvironments } from "./environments.ts";
import { githubContext } from "./github-context.ts";
import { groupsOf } from "./group-members.ts";
import { currentJobs } from "./jobs.ts";
import { untakenEvents } from "./run-events.ts";
import { runSettingsOf } from "./run-settings.ts";
import { inputOf, type Run } from "./runs.ts";
import { findTampering } from "./seals.ts";
import { loadDefinitions } from "./versions.ts";

export function loadFacts(app: App, run: Run): Facts {
  const { db } = app;
  const input = inputOf(db, run);
  const jobs = currentJobs(db, run.id);
  const repository = requireRepository(db, run.repositoryId);
  return {
    run,
    input,
    workflows: loadDefinitions(db, input.sources),
    jobs,
    tampering: findTampering(app, run, jobs),
    groups: groupsOf(db, run),
    events: untakenEvents(db, run.id),
    github: githubContext(app.url, repository, run, input),
    vars: variablesOf(db, holdersFor(repository)),
    environments: listEnvironments(db, run.repositoryId),
    settings: runSettingsOf(db, run.repositoryId),
    longestUnclaimed: Math.ceil(app.settings.unclaimed_job_hours * HOUR),
    whyUnclaimable: ({ id, plan }) => plan?.steps && whyUnclaimable(surveyFleet(app), id, plan.steps.demand),
  };
}
