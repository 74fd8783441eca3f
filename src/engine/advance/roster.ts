import { isFinished, type JobState } from "../../protocol/states.ts";
import { type Job, pathOf } from "../records/jobs.ts";

/** The latest attempt at each job of a run, indexed so that a claim or a report does not have to look at them all. */
export class Roster {
  readonly #byId = new Map<number, Job>();
  readonly #byKey = new Map<string, Job[]>();
  readonly #byCaller = new Map<string, Job[]>();
  readonly #calls = new Map<string, Job>();
  readonly #byState = new Map<JobState, Set<Job>>();
  /** No timer ends before this. */
  #quietUntil = Infinity;

  constructor(jobs: Job[]) {
    for (const job of jobs) this.add(job);
  }

  get size(): number {
    return this.#byId.size;
  }

  /** Oldest first, as are all of these lists. */
  all(): Job[] {
    return [...this.#byId.values()];
  }

  withId(id: number): Job | undefined {
    return this.#byId.get(id);
  }

  /** The jobs that one key became: the legs of its matrix, or just itself. */
  legs(caller: string, key: string): readonly Job[] {
    return this.#byKey.get(caller + key) ?? [];
  }

  /** The jobs of one call, or for "" those of the run's own workflow. */
  members(caller: string): readonly Job[] {
    return this.#byCaller.get(caller) ?? [];
  }

  calls(): Job[] {
    return [...this.#calls.values()];
  }

  call(path: string): Job | undefined {
    return this.#calls.get(path);
  }

  inState(...states: JobState[]): Job[] {
    return states.flatMap((state) => [...(this.#byState.get(state) ?? [])]).sort((a, b) => a.id - b.id);
  }

  count(state: JobState): number {
    return this.#byState.get(state)?.size ?? 0;
  }

  /** Those whose lease or deadline has passed. */
  overdue(now: number): Job[] {
    if (now < this.#quietUntil) return [];
    this.#quietUntil = Math.min(...this.all().map(nextTimer));
    return this.all().filter((job) => nextTimer(job) <= now);
  }

  add(job: Job): void {
    this.#byId.set(job.id, job);
    this.#byKey.getOrInsert(job.caller + job.key, []).push(job);
    this.#byCaller.getOrInsert(job.caller, []).push(job);
    if (job.kind === "call") this.#calls.set(pathOf(job), job);
    this.change(job, {});
  }

  change(job: Job, changes: Partial<Job>): void {
    this.#byState.get(job.state)?.delete(job);
    Object.assign(job, changes);
    this.#byState.getOrInsertComputed(job.state, () => new Set()).add(job);
    this.#quietUntil = Math.min(this.#quietUntil, nextTimer(job));
  }

  remove(job: Job): void {
    const isOther = (other: Job): boolean => other !== job;
    this.#byId.delete(job.id);
    this.#calls.delete(pathOf(job));
    this.#byKey.set(job.caller + job.key, this.legs(job.caller, job.key).filter(isOther));
    this.#byCaller.set(job.caller, this.members(job.caller).filter(isOther));
    this.#byState.get(job.state)?.delete(job);
  }
}

function nextTimer({ state, leaseExpiresAt, deadline }: Job): number {
  return isFinished(state) ? Infinity : Math.min(leaseExpiresAt ?? Infinity, deadline ?? Infinity);
}
