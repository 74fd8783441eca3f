import { revokeJobToken } from "../../accounts/tokens.ts";
import { withdrawJobCheck } from "../../forge/checks.ts";
import { isFinished } from "../../protocol/states.ts";
import { closeSteps } from "../../results/steps.ts";
import { type App, announce } from "../../store/app.ts";
import type { Bindings } from "../../store/database.ts";
import type { Facts } from "../advance/facts.ts";
import type { NewJob, PlannedLeg, Transition } from "../advance/transitions.ts";
import { handOverGroups } from "../records/group-members.ts";
import { type Job, jobById, repeatedPlan } from "../records/jobs.ts";
import { sealOfJob } from "../records/seals.ts";

type Move = Extract<Transition, { type: "move" }>;

/** Writes changes to one run's jobs, both to the database and to the facts in hand. */
export class JobWriter {
  /** The jobs that have been written to. */
  readonly touched = new Set<Job>();

  /** Those whose state has changed. */
  readonly moved = new Set<Job>();

  constructor(
    private readonly app: App,
    private readonly facts: Facts,
  ) {}

  create(job: NewJob, extra: Partial<Job> = {}): Job {
    const { db } = this.app;
    const { id: runId, repositoryId, attempt: runAttempt } = this.facts.run;
    const { caller, key, source, kind, name } = job;
    const identity = { runId, caller, key, leg: extra.leg ?? 0 };
    const [earlier] = db.column<number>(
      `SELECT count(*) FROM jobs
       WHERE runId = $runId AND replacedIn IS NOT NULL AND caller = $caller AND key = $key AND leg = $leg`,
      identity,
    );
    const fresh = { state: "blocked", attempt: (earlier ?? 0) + 1, createdAt: this.app.now() };
    const row = { ...identity, ...fresh, repositoryId, runAttempt, source, kind, name, ...toColumns(extra) };
    const created = jobById(db, db.insert("jobs", row)) as Job;
    this.facts.jobs.add(created);
    if (created.plan) this.#update(created, { plan: created.plan });
    this.touched.add(created);
    return created;
  }

  /** The job's own row becomes the first leg. */
  plan(job: Job, legs: PlannedLeg[]): void {
    for (const [leg, { name, plan, ending }] of legs.entries()) {
      const row = leg === 0 ? this.#update(job, { name, plan, reason: null }) : this.create(job, { leg, name, plan });
      if (ending) this.move({ type: "move", job: row, to: ending.state, reason: ending.reason });
    }
  }

  move({ job, to, reason, changes }: Move): void {
    const now = this.app.now();
    const entering: Partial<Job> = {};
    if (to === "queued" && job.state !== to) entering.queuedAt = now;
    if (to === "running" || (to === "paused" && job.kind !== "steps")) entering.startedAt = job.startedAt ?? now;
    if (isFinished(to)) Object.assign(entering, { finishedAt: now, leaseExpiresAt: null, deadline: null });
    if (to !== job.state) this.moved.add(job);
    if (to === "queued" || job.state === "queued" || job.runnerId !== null) announce(this.app, "runners");
    this.#update(job, { ...changes, ...entering, state: to, reason });

    if (to === "queued") announce(this.app, "work");
    if (isFinished(to)) revokeJobToken(this.app.db, job.id);
    if (job.runnerId === null) return;
    announce(this.app, `job:${job.id}`);
    if (!isFinished(to)) return;

    closeSteps(this.app.db, job.id, now);
    this.app.db.update("jobs", { id: job.id }, { sealedMasks: null });
  }

  /** Puts a new attempt at the same plan in the job's place. */
  retry(job: Job, extra?: Partial<Job>): void {
    this.retire(job);
    const next = this.create(job, { plan: repeatedPlan(job), ...extra, leg: job.leg });
    handOverGroups(this.app.db, job.id, next.id);
  }

  /** Moves the job into the run's history. */
  retire(job: Job): void {
    this.#update(job, { replacedIn: this.facts.run.attempt });
    this.facts.jobs.remove(job);
    this.touched.delete(job);
    withdrawJobCheck(this.app.db, job.id);
  }

  #update(job: Job, given: Partial<Job>): Job {
    const changes = given.plan || given.outputs ? { ...given, seal: sealOfJob(this.app, { ...job, ...given }) } : given;
    const swapped = this.app.db.update("jobs", { id: job.id, state: job.state }, toColumns(changes));
    if (swapped !== 1) throw new Error(`job ${job.id} is no longer ${job.state}`);
    this.touched.add(job);
    this.facts.jobs.change(job, changes);
    return job;
  }
}

function toColumns({ plan, outputs, reuse, ...scalars }: Partial<Job>): Bindings {
  const columns: Bindings = scalars;
  if (plan) columns.plan = JSON.stringify(plan);
  if (plan?.steps) Object.assign(columns, { demand: JSON.stringify(plan.steps.demand), priority: plan.steps.priority });
  if (outputs) columns.outputs = JSON.stringify(outputs);
  if (reuse) columns.reuse = JSON.stringify(reuse);
  return columns;
}
