// Applies what `advance` decides, in one transaction. Only this, through its JobWriter, creates a job or changes its state.
// docs/architecture.md lists what else writes the rows of jobs and runs.

import { isFinished, type RunState } from "../../protocol/states.ts";
import { type App, announce } from "../../store/app.ts";
import { advance } from "../advance/advance.ts";
import type { Facts, Member } from "../advance/facts.ts";
import { stop, type Transition } from "../advance/transitions.ts";
import { updateQueue } from "../claims/job-queue.ts";
import { groupsOf, joinGroup, leaveGroups } from "../records/group-members.ts";
import { takeEvent } from "../records/run-events.ts";
import { type Run, runById, type Source } from "../records/runs.ts";
import { storeInput } from "../records/seals.ts";
import { loadDefinitions } from "../records/versions.ts";
import { closeEntry } from "../reuse/entries.ts";
import { activeRuns } from "./active-runs.ts";
import { publishChecks } from "./job-checks.ts";
import { emitJobEvents } from "./job-events.ts";
import { JobWriter } from "./job-writer.ts";
import { loadFacts } from "./load-facts.ts";
import { announceTransition } from "./run-transitions.ts";

// Several for each job of the largest run. Phases that undo each other then fail one request and do not hang the server.
const MOST_PASSES = 50_000;

/** What happened from outside, such as a claim, a report or a cancellation, as transitions. */
export type Cause = (facts: Facts, now: number) => Transition[];

/** Applies the cause, then advances the run, and any run that was waiting on it, until nothing more follows. */
export function settle(app: App, runId: number, cause?: Cause): void {
  app.db.transaction(() => {
    const others = new Set(new Settlement(app, runId).complete(cause));
    for (const other of others) {
      others.delete(other);
      for (const next of new Settlement(app, other).complete()) others.add(next);
    }
  });
}

class Settlement {
  readonly #facts: Facts;
  readonly #jobs: JobWriter;
  readonly #affected = new Set<number>();
  #asksAboutReuse = false;

  constructor(
    private readonly app: App,
    runId: number,
  ) {
    const run = runById(app.db, runId);
    if (!run) throw new Error(`there is no run ${runId}`);
    this.#facts = loadFacts(app, run);
    activeRuns(app.db).set(runId, this.#facts);
    this.#jobs = new JobWriter(app, this.#facts);
  }

  /** Returns the other runs that now have to be settled. */
  complete(cause?: Cause): Set<number> {
    const { app } = this;
    const facts = this.#facts;
    const { id, state: before } = facts.run;

    if (cause && !facts.tampering) this.#applyAll(cause(facts, app.now()));
    this.#comeToRest();

    this.#publish();
    announce(app, `run:${id}`);
    if (facts.run.state !== before) announceTransition(app, facts.run, before);
    if (isFinished(facts.run.state)) activeRuns(app.db).forget(id);
    this.#affected.delete(id);
    return this.#affected;
  }

  #comeToRest(): void {
    for (let pass = 0; pass < MOST_PASSES; pass++) {
      const transitions = advance(this.#facts, this.app.now());
      if (transitions.length === 0) return;
      this.#applyAll(transitions);
    }
    throw new Error(`run ${this.#facts.run.id} does not come to rest`);
  }

  #publish(): void {
    publishChecks(this.app, this.#facts, this.#jobs.touched);
    const { id: runId, repositoryId } = this.#facts.run;
    if (this.#asksAboutReuse) this.app.outbox.emit(repositoryId, "reuse.asked", { runId });
    for (const job of this.#jobs.moved) closeEntry(this.app, job);
    updateQueue(this.app, [...this.#jobs.moved]);
    emitJobEvents(this.app, this.#facts, [...this.#jobs.moved.intersection(this.#jobs.touched)]);
  }

  #applyAll(transitions: Transition[]): void {
    for (const transition of transitions) this.#apply(transition);
    if (this.#facts.groups.size > 0 || transitions.some(({ type }) => type === "join")) {
      this.#facts.groups = groupsOf(this.app.db, this.#facts.run);
    }
  }

  #apply(transition: Transition): void {
    switch (transition.type) {
      case "create":
        this.#jobs.create(transition.job);
        break;
      case "plan":
        this.#jobs.plan(transition.job, transition.legs);
        break;
      case "move":
        this.#jobs.move(transition);
        this.#asksAboutReuse ||= transition.changes?.reuse?.status === "asked";
        break;
      case "retry":
        this.#jobs.retry(transition.job, transition.changes);
        break;
      case "retire":
        this.#jobs.retire(transition.job);
        break;
      case "join":
        this.#join(transition.group, transition.job?.id);
        break;
      case "leave":
        this.#leave(transition.job?.id, transition.group);
        break;
      case "take event":
        takeEvent(this.app.db, transition.id);
        this.#facts.events = this.#facts.events.filter(({ id }) => id !== transition.id);
        break;
      case "change sources":
        this.#changeSources(transition.sources);
        break;
      case "displace":
        this.#displace(transition.member, transition.reason);
        break;
      case "approve run":
        this.#updateRun({ awaitsApproval: 0 });
        // Their checks have been withheld until now.
        for (const job of this.#facts.jobs.all()) this.#jobs.touched.add(job);
        break;
      case "cancel run":
        this.#updateRun({ cancellation: transition.cancellation, reason: transition.reason });
        break;
      case "move run":
        this.#moveRun(transition.to, transition.reason);
        break;
    }
  }

  #changeSources(sources: Source[]): void {
    const facts = this.#facts;
    facts.input.sources = sources;
    facts.workflows = loadDefinitions(this.app.db, sources);
    storeInput(this.app, facts.run, facts.input);
  }

  #join(group: string, jobId?: number): void {
    for (const runId of joinGroup(this.app.db, this.#facts, group, jobId)) this.#affected.add(runId);
  }

  #leave(jobId?: number, group?: string): void {
    for (const runId of leaveGroups(this.app.db, this.#facts.run, jobId, group)) this.#affected.add(runId);
  }

  #displace({ runId, jobId }: Member, reason: string): void {
    const cause: Cause = ({ run, jobs }, now) => {
      if (jobId !== null) {
        const job = jobs.withId(jobId);
        return job ? stop(job, reason, now) : [];
      }
      const cancellation = run.startedAt === null ? "forced" : "graceful";
      return run.cancellation ? [] : [{ type: "cancel run", cancellation, reason }];
    };
    // Only the cause is applied now. Advancing that run may come back to this one, which is not at rest yet.
    const other = runId === this.#facts.run.id ? this : new Settlement(this.app, runId);
    other.#applyAll(cause(other.#facts, this.app.now()));
    if (other !== this) other.#publish();
    this.#affected.add(runId);
  }

  #moveRun(state: RunState, reason: string | null): void {
    const { run } = this.#facts;
    const now = this.app.now();
    const startedAt = run.startedAt ?? (state === "running" ? now : null);
    this.#updateRun({ state, reason, startedAt, finishedAt: isFinished(state) ? now : null });
    if (isFinished(state)) this.#leave();
  }

  #updateRun(changes: Partial<Run>): void {
    this.app.db.update("runs", { id: this.#facts.run.id }, changes);
    Object.assign(this.#facts.run, changes);
  }
}
