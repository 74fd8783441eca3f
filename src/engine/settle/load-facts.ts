import { HOUR } from "../../common/time.ts";
import { surveyFleet, whyUnclaimable } from "../../fleet/waiting.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { holdersFor } from "../../secrets/holders.ts";
import { variablesOf } from "../../secrets/variables.ts";
import type { App } from "../../store/app.ts";
import type { Facts } from "../advance/facts.ts";
import { Roster } from "../advance/roster.ts";
import { environmentsDeletedSince, listEnvironments } from "../records/environments.ts";
import { githubContext } from "../records/github-context.ts";
import { groupsOf } from "../records/group-members.ts";
import { currentJobs } from "../records/jobs.ts";
import { untakenEvents } from "../records/run-events.ts";
import { runSettingsOf } from "../records/run-settings.ts";
import { inputOf, type Run } from "../records/runs.ts";
import { findTampering } from "../records/seals.ts";
import { loadDefinitions } from "../records/versions.ts";
import { type ActiveRun, activeRuns } from "./active-runs.ts";

export function loadFacts(app: App, run: Run): Facts {
  const { db } = app;
  const repository = requireRepository(db, run.repositoryId);
  const sealed = activeRuns(db).find(run.id) ?? readSealed(app, run);
  // The same object, so that two settlements of a run in one transaction see each other's jobs.
  return Object.assign(sealed, {
    run,
    groups: groupsOf(db, run),
    events: untakenEvents(db, run.id),
    github: githubContext(app, repository, run, sealed.input),
    vars: variablesOf(db, holdersFor(repository)),
    environments: listEnvironments(db, run.repositoryId),
    deletedEnvironments: environmentsDeletedSince(db, run.repositoryId, sealed.input.triggeredBy?.rootId ?? run.id),
    settings: runSettingsOf(db, run.repositoryId),
    longestUnclaimed: Math.ceil(app.settings.unclaimed_job_hours * HOUR),
    unclaimable: findUnclaimable(app, sealed.jobs),
  } satisfies Omit<Facts, keyof ActiveRun>);
}

/** The fleet is surveyed only when a job has waited out its time, so a claim or a report does not pay for it. */
function findUnclaimable(app: App, jobs: Roster): Map<number, string> {
  const reasons = new Map<number, string>();
  const overdue = jobs.overdue(app.now()).filter(({ state }) => state === "queued");
  if (overdue.length === 0) return reasons;
  const survey = surveyFleet(app);
  for (const { id, plan } of overdue) {
    const reason = plan?.steps && whyUnclaimable(survey, id, plan.steps.demand);
    if (reason) reasons.set(id, reason);
  }
  return reasons;
}

function readSealed(app: App, run: Run): ActiveRun & Pick<Facts, "tampering"> {
  const input = inputOf(app.db, run);
  const jobs = currentJobs(app.db, run.id);
  const workflows = loadDefinitions(app.db, input.sources);
  return { input, workflows, jobs: new Roster(jobs), tampering: findTampering(app, run, jobs) };
}
