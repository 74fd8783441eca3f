// Checks and annotations on a commit, from jobs and from outside systems.

import { posix } from "node:path";
import * as v from "valibot";
import { appsOfBots } from "../../accounts/apps/apps.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { annotationsOn, renumber, trialMergesOf } from "../../engine/reading/annotations.ts";
import { jobById } from "../../engine/records/jobs.ts";
import { inputOf, runById } from "../../engine/records/runs.ts";
import { checkSubjectOf } from "../../engine/settle/job-checks.ts";
import { can } from "../../forge/access.ts";
import * as checks from "../../forge/checks.ts";
import { checksOfPull } from "../../forge/own-checks.ts";
import { findPull, type Pull } from "../../forge/pulls/pulls.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { Annotation } from "../../protocol/messages.ts";
import * as annotations from "../../results/annotations.ts";
import { type StepRow, stepsOfJobs } from "../../results/steps.ts";
import { Moment, Name, omittable } from "../fields.ts";
import { Body, Side } from "../issues/fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { CheckState, CheckSummary, summariseCheck } from "./check-shapes.ts";

const MOST_ANNOTATIONS_AT_ONCE = 1000;

const Commit = v.pipe(Name, v.description("A commit, branch or tag."));

const ForPull = v.pipe(omittable(Positive), v.description("Only what counts for this pull request."));

function stepSummaries(steps: StepRow[] = []): string | null {
  return steps.flatMap(({ summary }) => summary || []).join("\n\n") || null;
}

function pullNumbered({ app, repository }: RepositoryContext, number: number | undefined): Pull | undefined {
  return number === undefined ? undefined : findPull(app.db, repository, number);
}

/** What a pull request's job posts about its commit was found against that pull request's base, as its own check was. */
function subjectOfReport({ app, actor }: RepositoryContext, sha: string): checks.CheckSubject {
  const job = actor.kind === "job" ? jobById(app.db, actor.jobId) : undefined;
  const run = job && runById(app.db, job.runId);
  return run?.pullNumber && run.sha === sha ? checkSubjectOf(run, inputOf(app.db, run)) : checks.OF_COMMIT;
}

export const listChecks = repositoryOperation({
  route: "GET /api/repos/checks",
  summary: "List a commit's checks. Their combined state is null if there are none",
  ability: "check:read",
  input: v.object({ sha: Commit, pull: ForPull, summaries: v.optional(YesOrNo, false) }),
  output: v.object({ sha: v.string(), state: v.nullable(CheckState), checks: v.array(CheckSummary) }),
  read: async (context, input) => {
    const { app, actor, repository } = context;
    const sha = await requireCommit(app, repository, input.sha);
    const pull = pullNumbered(context, input.pull);
    const found = pull ? checksOfPull(app.db, pull, sha) : checks.listChecks(app.db, repository.id, sha);
    const withSteps = input.summaries && can(app.db, actor, repository, "workflow:read");
    const steps = withSteps
      ? stepsOfJobs(
          app.db,
          found.flatMap(({ jobId }) => jobId ?? []),
        )
      : undefined;
    const summarised = found.map((check) => {
      const summary = steps && check.jobId !== null ? stepSummaries(steps.get(check.jobId)) : check.summary;
      return summariseCheck({ ...check, summary });
    });
    return { sha, state: checks.combinedState(found) ?? null, checks: summarised };
  },
});

const Format = v.picklist(["text", "markdown"]);

const PostedAnnotation = v.object({
  ...Annotation.entries,
  level: v.pipe(
    v.picklist([...Annotation.entries.level.options, "failure"]),
    v.description('"failure" is what GitHub\'s check runs call an error.'),
    v.transform((level) => (level === "failure" ? "error" : level)),
  ),
  path: v.optional(v.pipe(Annotation.entries.path.wrapped, v.transform(posix.normalize))),
  side: v.optional(Side, "RIGHT"),
  format: v.optional(Format, "text"),
});

const PostedAnnotations = v.pipe(v.array(PostedAnnotation), v.maxLength(MOST_ANNOTATIONS_AT_ONCE));

async function placeAnnotations(
  { app, actor, repository }: RepositoryContext,
  posting: annotations.Posting,
): Promise<annotations.Posting> {
  // A job will say GITHUB_SHA, and for a pull request that is a merge commit that nobody looks at.
  const trial = actor.kind === "job" ? trialMergesOf(app.db, [actor.jobId]).get(actor.jobId) : undefined;
  if (trial?.merge !== posting.sha) return posting;
  return { ...posting, sha: trial.head, annotations: await renumber(app, repository, trial, posting.annotations) };
}

const Link = v.pipe(v.string(), v.maxLength(2048), v.regex(/^https?:\/\/\S+$/i, "must be an http or https address"));

const FINER_OUTCOMES = ["error", "neutral", "timed_out", "action_required"] as const;

export const reportCheck = repositoryOperation({
  route: "POST /api/repos/checks",
  summary: "Report a check run or a status from outside. It replaces the one of the same kind and name",
  ability: "check:write",
  audit: "check.reported",
  input: v.object({
    sha: Commit,
    name: Name,
    state: CheckState,
    kind: v.optional(v.picklist(Object.values(checks.OUTSIDE)), checks.OUTSIDE.checkRun),
    description: omittable(v.pipe(v.string(), v.maxLength(1024))),
    summary: omittable(Body),
    url: omittable(Link),
    annotations: v.pipe(v.optional(PostedAnnotations), v.description("They replace those under the check's name.")),
    append: v.pipe(v.optional(YesOrNo, false), v.description("Add the annotations instead.")),
    text: v.pipe(omittable(Body), v.description("Shown after the summary.")),
    external_id: omittable(v.pipe(v.string(), v.maxLength(1024))),
    started_at: omittable(Moment),
    completed_at: omittable(Moment),
    outcome: v.pipe(omittable(v.picklist(FINER_OUTCOMES)), v.description("What GitHub's API is to call the state.")),
  }),
  output: v.object({ check: CheckSummary, ...recordField<checks.Check>() }),
  prepare: async (context, { name, annotations: found, append, ...input }) => {
    const sha = await requireCommit(context.app, context.repository, input.sha);
    return {
      sha,
      posting: found && (await placeAnnotations(context, { sha, context: name, annotations: found, append })),
    };
  },
  commit: (context, input, { sha, posting }) => {
    const { app, repository, sender } = context;
    const { name, state, kind: origin, description = null, summary = null, url = null } = input;
    if (posting) annotations.postAnnotations(app, repository.id, posting);
    const key = { repositoryId: repository.id, sha, ...subjectOfReport(context, sha), origin, slot: name };
    const was = checks.stateInSlot(app.db, key);
    const reported = JSON.stringify({
      by: { id: sender.id, name: sender.name, appId: appsOfBots(app.db, [sender.id])[0]?.id },
      word: input.outcome,
      text: input.text,
      externalId: input.external_id,
      startedAt: input.started_at ?? app.now(),
      completedAt: input.completed_at,
    } satisfies checks.Reported);
    const details = { ...checks.NO_DETAILS, name, state, description, summary, url, reported };
    const check = checks.findCheck(app.db, repository.id, checks.recordCheck(app, { ...key, ...details }) ?? 0);
    app.outbox.emit(repository.id, "check.reported", { check, was, sender });
    return { check: summariseCheck(check), [RECORD]: check };
  },
});

export const listAnnotations = repositoryOperation({
  route: "GET /api/repos/annotations",
  summary: "List what jobs and outside systems have found in a commit, each annotation once",
  ability: "check:read",
  input: v.object({ sha: Commit, pull: ForPull }),
  output: v.object({
    annotations: v.array(
      v.object({ ...Annotation.entries, side: Side, format: Format, contexts: v.array(v.string()) }),
    ),
  }),
  read: async (context, input) => {
    const { app, repository } = context;
    const sha = await requireCommit(app, repository, input.sha);
    return { annotations: await annotationsOn(app, repository, sha, pullNumbered(context, input.pull)) };
  },
});

export const postAnnotations = repositoryOperation({
  route: "POST /api/repos/annotations",
  summary: "Replace the annotations under a context key, or append to them. The latest 200 are kept",
  ability: "check:write",
  audit: "annotations.posted",
  input: v.object({
    sha: Commit,
    context: v.pipe(omittable(Name), v.description("With a job's token, the job's name by default.")),
    append: v.optional(YesOrNo, false),
    annotations: PostedAnnotations,
  }),
  output: v.object({ dropped: v.number() }),
  prepare: async (context, input) => {
    const { app, actor, repository } = context;
    const job = actor.kind === "job" ? jobById(app.db, actor.jobId) : undefined;
    const key = input.context ?? job?.name ?? refuse("invalid", "context: is required");
    return placeAnnotations(context, { ...input, context: key, sha: await requireCommit(app, repository, input.sha) });
  },
  commit: ({ app, repository }, _input, posting) => ({
    dropped: annotations.postAnnotations(app, repository.id, posting),
  }),
});
