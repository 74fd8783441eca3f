// Checks for GitHub's API, which keeps statuses, check runs and check suites apart.
import * as v from "valibot";
import { Whole } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import * as model from "../../engine/reading/check-runs.ts";
import { listJobs } from "../../engine/reading/listing.ts";
import { findJob, type Job } from "../../engine/records/jobs.ts";
import { findRunById, type Run, runPath, runsById } from "../../engine/records/runs.ts";
import { isTried } from "../../engine/records/tried.ts";
import { CHECK_STATES, latestStatuses } from "../../forge/checks.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { readCommit } from "../../git/commits.ts";
import { appIdOf } from "../../github/check-apps.ts";
import { listAnnotations, postedAnnotations } from "../../results/annotations.ts";
import { slicePage } from "../../store/query.ts";
import { Name, omittable, PAGE_FIELDS, PathId } from "../fields.ts";
import { type RepositoryContext, repositoryQuery } from "../operation.ts";

function ofJobs({ app, repository }: RepositoryContext, run: Run, jobs: Job[]): model.CheckRun[] {
  if (isTried(run)) refuse("not_found", `Run ${run.number} is a try, so it has no checks.`);
  const sources = jobs.map((job) => model.sourceOfJob(run, job, runPath(repository, run)));
  return model.detailCheckRuns(app.db, repository.id, sources);
}

function ofCommit({ app, repository }: RepositoryContext, sha: string): model.CheckRun[] {
  return model.detailCheckRuns(app.db, repository.id, model.checkRunSources(app.db, repository.id, sha));
}

function findCheckRun(context: RepositoryContext, id: number): model.CheckRun {
  const { app, repository } = context;
  if (id > model.FIRST_OUTSIDE_ID) {
    const check = model.findOutsideCheck(app.db, repository.id, id);
    return model.detailCheckRuns(app.db, repository.id, [check])[0] as model.CheckRun;
  }
  const job = findJob(app.db, repository.id, id);
  return ofJobs(context, findRunById(app.db, repository, job.runId), [job])[0] as model.CheckRun;
}

export const queryCheckRun = repositoryQuery({
  ability: "check:read",
  input: v.object({ id: PathId }),
  read: (context, { id }) => findCheckRun(context, id),
});

export const queryCheckAnnotations = repositoryQuery({
  ability: "check:read",
  input: v.object({ id: PathId }),
  read: (context, { id }) => {
    const { app, repository } = context;
    const { jobId, sha, name } = findCheckRun(context, id);
    const posted = postedAnnotations(app.db, repository.id, sha).filter(({ contexts }) => contexts.includes(name));
    return { sha, annotations: [...(jobId ? listAnnotations(app.db, jobId) : []), ...posted] };
  },
});

const Filter = v.object({
  name: omittable(v.string()),
  states: v.optional(v.array(v.picklist(CHECK_STATES))),
  app_id: omittable(Whole),
  ...PAGE_FIELDS,
});

function passes(checkRun: model.CheckRun, { name, states, app_id: appId }: v.InferOutput<typeof Filter>): boolean {
  const isOfApp = appId === undefined || appId === appIdOf(checkRun.by);
  return isOfApp && (name ?? checkRun.name) === checkRun.name && (states?.includes(checkRun.state) ?? true);
}

export const queryCheckRuns = repositoryQuery({
  ability: "check:read",
  input: v.object({ ref: Name, ...Filter.entries }),
  read: async (context, input) => {
    const all = ofCommit(context, await requireCommit(context.app, context.repository, input.ref));
    return slicePage(
      all.filter((each) => passes(each, input)),
      input,
    );
  },
});

export const queryCheckSuites = repositoryQuery({
  ability: "check:read",
  input: v.object({ ref: Name, ...Filter.entries }),
  read: async (context, input) => {
    const { app, repository } = context;
    const sha = await requireCommit(app, repository, input.ref);
    const bySuite = Map.groupBy(ofCommit(context, sha), ({ suiteId }) => suiteId);
    const runs = runsById(app.db, [...bySuite.keys()]);
    const suites = [...bySuite].map(([id, checkRuns]) => model.suiteOf(checkRuns, runs.get(id)));
    const wanted = suites.filter(({ checkRuns }) => checkRuns.some((each) => passes(each, input)));
    return { ...slicePage(wanted, input), commit: await readCommit(gitDirectory(app, repository), sha) };
  },
});

function findSuite(context: RepositoryContext, id: number): model.CheckSuite {
  const { app, repository } = context;
  if (id > model.FIRST_OUTSIDE_ID) {
    const { sha, suiteId } = findCheckRun(context, id);
    return model.suiteOf(ofCommit(context, sha).filter((each) => each.suiteId === suiteId));
  }
  const run = findRunById(app.db, repository, id);
  return model.suiteOf(ofJobs(context, run, listJobs(app, run)), run);
}

export const queryCheckSuite = repositoryQuery({
  ability: "check:read",
  input: v.object({ id: PathId, ...Filter.entries }),
  read: async (context, input) => {
    const suite = findSuite(context, input.id);
    const page = slicePage(
      suite.checkRuns.filter((each) => passes(each, input)),
      input,
    );
    return { suite, page, commit: await readCommit(gitDirectory(context.app, context.repository), suite.sha) };
  },
});

/** Whole, because their combined state takes them all. */
export const queryStatuses = repositoryQuery({
  ability: "check:read",
  input: v.object({ ref: Name }),
  read: async ({ app, repository }, { ref }) => {
    const sha = await requireCommit(app, repository, ref);
    return { sha, statuses: latestStatuses(app.db, repository.id, sha) };
  },
});
