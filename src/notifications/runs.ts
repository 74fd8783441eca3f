// Who hears about a run, and what they are told.
import { type Account, findAccount } from "../accounts/accounts.ts";
import { isBotName } from "../accounts/bots.ts";
import { quote } from "../common/words.ts";
import { isCausedByFork } from "../engine/records/fork-origin.ts";
import { type Job, jobById, jobsOfAttempt } from "../engine/records/jobs.ts";
import { atAttempt, inputOf, type Run, runById } from "../engine/records/runs.ts";
import { isTried } from "../engine/records/tried.ts";
import { caretakerOf } from "../forge/caretaker.ts";
import { type Repository, requireRepository } from "../forge/repositories.ts";
import { shortName } from "../git/refs.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Event } from "../store/outbox.ts";
import { closeGateCall, type Message, mayHear, tell } from "./inbox.ts";
import { listRules, matches, namesOf, narrowestFirst, type Rule } from "./rules.ts";

const CONCLUSIONS = ["succeeded", "failed", "cancelled"];
const MOST_EARLIER_RUNS_READ = 20;

/** Does the telling in one transaction. A stranger's pull request must not be a way to message the maintainers. */
function about(app: App, runId: number | undefined, work: (run: Run, repository: Repository) => void): void {
  const run = runById(app.db, runId ?? 0);
  if (!run || isTried(run) || isCausedByFork(app.db, run)) return;
  app.db.transaction(() => work(run, requireRepository(app.db, run.repositoryId)));
}

export function tellRunEnded(app: App, { runId, attempt, to }: Event<"run.transitioned">): void {
  if (!CONCLUSIONS.includes(to)) return;
  about(app, runId, (latest, repository) => {
    const run = atAttempt(app.db, latest, attempt);
    for (const rule of narrowestFirst(rulesFor(app.db, run))) {
      for (const message of messagesFor(app.db, rule, run)) tell(app, repository, rule.userId, message);
    }
    // Whoever set it going hears of a failure without asking.
    const starter = to === "failed" && starterOf(app.db, run, repository);
    if (starter) tell(app, repository, starter.id, describe(run, undefined, to));
  });
}

/** A mirror's pushes are its organisation's, and a job or a bot can start a run too. None has an inbox. */
function starterOf(db: Db, { attemptActor }: Run, repository: Repository): Account | undefined {
  const account = findAccount(db, attemptActor);
  return account?.kind === "organisation" || isBotName(attemptActor) ? caretakerOf(db, repository) : account;
}

/** A job's own `notify` key. */
export function tellJobEnded(app: App, { jobId, outcome, users }: Event<"job.notify">): void {
  const job = jobById(app.db, jobId);
  about(app, job?.runId, (run, repository) => {
    const message = describe({ ...run, attempt: job?.runAttempt ?? run.attempt }, job, outcome);
    for (const user of users.flatMap((name) => findAccount(app.db, name) ?? [])) {
      tell(app, repository, user.id, message);
    }
  });
}

/** The reviewers that an environment names, or else whoever started the run; and whoever has a rule for gates. */
export function tellGateReached(app: App, { jobId, reviewers }: Event<"gate.reached">): void {
  const { db } = app;
  const job = jobById(db, jobId);
  if (job?.state !== "paused") return;
  about(app, job.runId, (run, repository) => {
    const names = reviewers.length > 0 ? reviewers : [starterOf(db, run, repository)?.name ?? ""];
    const named = names.flatMap((name) => findAccount(db, name)?.id ?? []);
    const rules = rulesFor(db, run).filter((rule) => rule.outcome === "gate" && matches(rule.job, [job.name, job.key]));
    const message = describeGate(run, job, "is waiting for approval");
    const deciders = named.filter((userId) => mayHear(db, userId, repository, "workflow:approve"));
    for (const userId of [...deciders, ...rules.map((rule) => rule.userId)]) tell(app, repository, userId, message);
  });
}

export function tellGateDecided(app: App, { jobId, by, isApproved }: Event<"gate.decided">): void {
  closeGate(app, jobId, `was ${isApproved ? "approved" : "rejected"} by ${by}`, null, findAccount(app.db, by));
}

/** For a wait that nobody decided: it was cancelled or timed out, or the environment's rules changed. */
export function tellGateLeft(app: App, { jobId, to, reason }: Event<"gate.left">): void {
  closeGate(app, jobId, to === "cancelled" ? to : "is no longer waiting", reason);
}

function closeGate(app: App, jobId: number, happened: string, reason: string | null, decider?: Account): void {
  const job = jobById(app.db, jobId);
  const run = job && runById(app.db, job.runId);
  if (job && run) closeGateCall(app.db, describeGate(run, { ...job, reason }, happened), decider);
}

function describeGate(run: Run, job: Job, happened: string): Message {
  return { ...describe(run, job, happened), kind: "gates", key: `gate ${job.id}` };
}

function branchOf({ branch, ref }: Run): string {
  return branch ?? shortName(ref);
}

function rulesFor(db: Db, run: Run): Rule[] {
  const names = namesOf({ path: inputOf(db, run).sources[0]?.path ?? "", name: run.workflowName });
  return listRules(db, run.repositoryId).filter(({ workflow, branch }) => {
    return matches(workflow, names) && matches(branch, [branchOf(run)]);
  });
}

function messagesFor(db: Db, rule: Rule, run: Run): Message[] {
  const jobs = rule.job
    ? jobsOfAttempt(db, run).filter(({ name, key }) => matches(rule.job, [name, key]))
    : [undefined];
  return jobs.flatMap((job) => {
    const { state } = job ?? run;
    // A job that was carried over from an earlier attempt has been told of.
    if (!CONCLUSIONS.includes(state) || (job && job.runAttempt !== run.attempt)) return [];
    const isSuccess = state === "succeeded";
    if (rule.outcome === "recovery") return isSuccess && wasBroken(db, run, job) ? describe(run, job, "recovered") : [];
    return ["always", isSuccess ? "success" : "failure"].includes(rule.outcome) ? describe(run, job, state) : [];
  });
}

/**
 * Whether the last conclusion before this one, on the same branch, was not a success. With none, nothing was broken.
 */
function wasBroken(db: Db, run: Run, job: Job | undefined): boolean {
  const attempts = Array.from({ length: run.attempt - 1 }, (_, back) => atAttempt(db, run, run.attempt - 1 - back));
  const runs = db.all<Run>(
    `SELECT * FROM runs
     WHERE workflowId = $workflowId AND number < $number AND ref = $ref AND isTrusted AND finishedAt NOT NULL
     ORDER BY number DESC LIMIT ${MOST_EARLIER_RUNS_READ}`,
    { workflowId: run.workflowId, number: run.number, ref: run.ref },
  );
  for (const earlier of [...attempts, ...runs]) {
    const counterpart = job ? jobsOfAttempt(db, earlier).find(({ name }) => name === job.name) : earlier;
    const state = counterpart?.state ?? "";
    if (CONCLUSIONS.includes(state)) return state !== "succeeded";
  }
  return false;
}

function describe(run: Run, job: Job | undefined, happened: string): Message {
  const whole = `${run.workflowName} #${run.number}`;
  const verb = happened === "cancelled" ? "was cancelled" : happened;
  return {
    key: `run ${run.id} ${run.attempt}`,
    kind: "runs",
    title: `${job ? `${quote(job.name)} in ${whole}` : whole} ${verb} on ${branchOf(run)}`,
    body: [run.title, (job ?? run).reason].filter(Boolean).join("\n"),
    path: `/run/${run.number}${job ? `?job=${job.id}` : ""}`,
    isFailure: happened === "failed" || happened === "cancelled",
  };
}
