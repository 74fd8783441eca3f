import * as v from "valibot";
import { Numeric, Positive, Whole } from "../../common/fields.ts";
import { SECOND } from "../../common/time.ts";
import { listJobs } from "../../engine/reading/listing.ts";
import { findJob, type Job } from "../../engine/records/jobs.ts";
import { atAttempt, findRun, findRunById } from "../../engine/records/runs.ts";
import { LOG_KINDS } from "../../protocol/messages.ts";
import { isFinished } from "../../protocol/states.ts";
import { openArtifact, requireArtifactNamed } from "../../results/artifacts/artifacts.ts";
import { imageTypeOf } from "../../results/artifacts/images.ts";
import { readFailureExcerpt } from "../../results/failure-excerpt.ts";
import { readLog, searchLog, streamLog } from "../../results/log-reader.ts";
import { zipLogs } from "../../results/log-zip.ts";
import { Name, Next, omittable } from "../fields.ts";
import { Download } from "../files.ts";
import { repositoryOperation } from "../operation.ts";

const MOST_MATCHES = 200;
const CONTEXT_CHARACTERS = 150;
const LONGEST_NAME_IN_FILE_NAME = 80;

const LogEvent = v.object({
  line: v.number(),
  step: v.number(),
  at: v.pipe(v.number(), v.description("Milliseconds since 1970.")),
  kind: v.picklist(LOG_KINDS),
  text: v.string(),
});

const LogEvents = v.object({
  events: v.array(LogEvent),
  total: v.number(),
  next: v.pipe(Next, v.description("The cursor to ask with next. Null once the job has ended and all has been read.")),
});
export type LogEvents = v.InferOutput<typeof LogEvents>;

export const downloadRunLogs = repositoryOperation({
  route: "GET /api/repos/workflow-runs/logs/archive",
  summary: "Download a run's logs as a zip, with a file for each job and for each step",
  ability: "workflow:logs",
  input: v.object({ number: Positive, attempt: omittable(Positive) }),
  output: v.instance(Download),
  read: async ({ app, repository }, { number, attempt }) => {
    const run = findRun(app.db, repository, number);
    const jobs = listJobs(app, atAttempt(app.db, run, attempt ?? run.attempt));
    return new Download("application/zip", await zipLogs(app, jobs), `${repository.name}-run-${number}-logs.zip`);
  },
});

export const readJobLog = repositoryOperation({
  route: "GET /api/repos/workflow-runs/log",
  summary: "Read a job's log: whole as text, or as lines from a cursor",
  ability: "workflow:logs",
  input: v.object({
    job: Positive,
    format: v.optional(v.picklist(["text", "events"]), "text"),
    cursor: omittable(v.pipe(Numeric, v.safeInteger(), v.description("Lines to skip. Negative counts from the end."))),
    limit: v.optional(v.pipe(Positive, v.maxValue(10_000)), 1000),
    wait: v.optional(v.pipe(Whole, v.maxValue(60), v.description("Seconds to wait if there is nothing new.")), 0),
  }),
  output: v.union([LogEvents, v.instance(Download)]),
  read: async ({ app, repository }, { job: id, format, cursor = 0, limit, wait }) => {
    let job = findJob(app.db, repository.id, id);
    if (format === "text") {
      const { number } = findRunById(app.db, repository, job.runId);
      return new Download("text/plain; charset=utf-8", streamLog(app, job), logFileName(repository.name, number, job));
    }

    // Listening starts before the first read, so that a line written between the two is not missed.
    const done = new AbortController();
    const news = app.signals.next([`log:${job.id}`, `run:${job.runId}`, "stopping"], wait * SECOND, done.signal);
    let page = await readLog(app, job, cursor, limit);
    if (page.lines.length === 0 && !isFinished(job.state) && wait > 0) {
      await news;
      job = findJob(app.db, repository.id, id);
      page = await readLog(app, job, cursor, limit);
    }
    done.abort();

    const position = page.lines.at(-1)?.line ?? Math.max(cursor, 0);
    const isComplete = isFinished(job.state) && position >= page.total;
    return { events: page.lines, total: page.total, next: isComplete ? null : String(position) };
  },
});

/** Such as `app-run-12-test-node-22-attempt-2.log`. */
function logFileName(repository: string, run: number, { name, attempt }: Job): string {
  const job = name.match(/[\p{L}\p{N}._]+/gu)?.join("-") ?? "job";
  const parts = [
    repository,
    `run-${run}`,
    job.slice(0, LONGEST_NAME_IN_FILE_NAME),
    attempt > 1 && `attempt-${attempt}`,
  ];
  return `${parts.filter(Boolean).join("-")}.log`;
}

const Skipped = v.pipe(v.number(), v.description("How many lines are left out between this one and the one before."));

const JobFailure = v.object({
  step: v.nullable(v.object({ number: v.number(), name: v.string() })),
  lines: v.array(v.object({ ...LogEvent.entries, skipped: Skipped })),
});
export type JobFailure = v.InferOutput<typeof JobFailure>;

export const readJobFailure = repositoryOperation({
  route: "GET /api/repos/workflow-runs/failure",
  summary: "Read the lines that say why a job failed: the failed step's errors, and its last lines",
  ability: "workflow:logs",
  input: v.object({ job: Positive }),
  output: JobFailure,
  read: async ({ app, repository }, { job: id }) => {
    const job = findJob(app.db, repository.id, id);
    if (job.state !== "failed") return { step: null, lines: [] };
    const { step, lines } = await readFailureExcerpt(app, job);
    return { step: step ? { number: step.number, name: step.name } : null, lines };
  },
});

const Match = v.object({ job: v.number(), line: v.number(), text: v.string() });

export const searchRunLogs = repositoryOperation({
  route: "GET /api/repos/workflow-runs/search",
  summary: `Find the first ${MOST_MATCHES} lines of a run's logs that hold some text, in any case`,
  ability: "workflow:logs",
  input: v.object({ number: Positive, attempt: omittable(Positive), q: Name }),
  output: v.object({ matches: v.array(Match), truncated: v.boolean() }),
  read: async ({ app, repository }, { number, attempt, q }) => {
    const run = findRun(app.db, repository, number);
    const matches: v.InferOutput<typeof Match>[] = [];
    for (const job of listJobs(app, atAttempt(app.db, run, attempt ?? run.attempt))) {
      for await (const { line, text } of searchLog(app, job, q)) {
        if (matches.length === MOST_MATCHES) return { matches, truncated: true };
        const at = text.toLowerCase().indexOf(q.toLowerCase());
        const around = text.slice(Math.max(at - CONTEXT_CHARACTERS, 0), at + q.length + CONTEXT_CHARACTERS);
        matches.push({ job: job.id, line, text: around });
      }
    }
    return { matches, truncated: false };
  },
});

export const readRunImage = repositoryOperation({
  route: "GET /api/repos/workflow-runs/image",
  summary: "Read an artifact of a run as an image, if that is what its bytes are",
  ability: "workflow:read",
  input: v.object({
    number: Positive,
    attempt: omittable(Positive),
    job: v.pipe(omittable(Positive), v.description("Read it as of the attempt in which this job ran.")),
    name: Name,
  }),
  output: v.instance(Download),
  read: async ({ app, repository }, { number, attempt, job, name }) => {
    const run = findRun(app.db, repository, number);
    const wanted = job === undefined ? attempt : findJob(app.db, repository.id, job).runAttempt;
    const place = { runId: run.id, attempt: atAttempt(app.db, run, wanted ?? run.attempt).attempt };
    const content = openArtifact(app, requireArtifactNamed(app.db, place, name));
    return new Download(await imageTypeOf(name, content), content);
  },
});
