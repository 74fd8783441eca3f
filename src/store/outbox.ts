import { setImmediate } from "node:timers/promises";
import { KeyedMutex } from "../common/keyed-mutex.ts";
import { logFault } from "../common/log.ts";
import { HOUR, SECOND } from "../common/time.ts";
import type { Db } from "./database.ts";

/** Event names and their payloads. The folder that emits an event adds it here by declaration merging. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to from other files
export interface Events {}

export type Event<Type extends keyof Events> = Events[Type] & { id: number; repositoryId: number };
type Subscriber = (event: never) => void | Promise<void>;
type Row = { id: number; repositoryId: number; type: keyof Events; payload: string; failures: number };

const MOST_FAILURES = 20;

/**
 * How a lower folder reaches a higher one. An event is a row written in the transaction that caused it, and is
 * delivered at least once, so subscribers must be idempotent. A repository's go in order, except that one whose delivery
 * fails waits for its next try without holding up the rest, and that those which came in bulk give way to others.
 */
export class Outbox {
  readonly #subscribers = new Map<keyof Events, Subscriber[]>();
  readonly #wanted = new Map<keyof Events, (repositoryId: number) => boolean>();
  readonly #mutex = new KeyedMutex();
  /** By repository: the loop that is working through its bulk events. */
  readonly #backlogs = new Map<number, Promise<void>>();

  constructor(
    private readonly db: Db,
    private readonly now: () => number,
  ) {}

  subscribe<Type extends keyof Events>(type: Type, subscriber: (event: Event<Type>) => void | Promise<void>): void {
    this.#subscribers.set(type, [...(this.#subscribers.get(type) ?? []), subscriber]);
  }

  /** Each event costs a durable write. One that is frequent, and seldom of use, is emitted only where this says so. */
  wantedWhere(type: keyof Events, test: (repositoryId: number) => boolean): void {
    this.#wanted.set(type, test);
  }

  isWanted(repositoryId: number, type: keyof Events): boolean {
    return this.#wanted.get(type)?.(repositoryId) ?? false;
  }

  /** Returns the event's id. If it is one of very many from one act, `bulk` says how many. */
  emit<Type extends keyof Events>(repositoryId: number, type: Type, payload: Events[Type], bulk = 0): number {
    const row = { repositoryId, type, payload: JSON.stringify(payload), bulk, dueAt: this.now() };
    const id = this.db.insert("outbox", row);
    this.db.afterCommit(() => void (bulk > 0 ? this.#resumeBacklog(repositoryId) : this.deliver(repositoryId)));
    return id;
  }

  /** Keeps the waiting events whose `field` has one of the values from being overtaken by one of this bulk. */
  keepAhead(repositoryId: number, field: string, values: string[], bulk: number): void {
    this.db.run(
      `UPDATE outbox SET bulk = $bulk
       WHERE repositoryId = $repositoryId AND bulk > $bulk AND payload ->> $field IN (SELECT value FROM json_each($values))`,
      { repositoryId, field, values: JSON.stringify(values), bulk },
    );
  }

  /** Resolves when the repository's events so far, but for bulk ones, have been delivered. No subscriber may wait for it. */
  async deliver(repositoryId: number): Promise<void> {
    // A process with no subscribers, such as an `admin` command, leaves its events for the server.
    if (this.#subscribers.size === 0) return;
    await this.#mutex
      .run(repositoryId, async () => {
        for (let row = this.#next(repositoryId); row; row = this.#next(repositoryId)) await this.#deliverOne(row);
      })
      .catch((error) => logFault("reading the outbox", error));
  }

  /** As `deliver`, and bulk events too, up to the given size. Between any two of them, others can have their turn. */
  async deliverBulk(repositoryId: number, largest: number = Number.MAX_SAFE_INTEGER): Promise<void> {
    const deliverNext = async (): Promise<boolean> => {
      const row = this.#next(repositoryId, largest);
      if (row) await this.#deliverOne(row);
      return row !== undefined;
    };
    try {
      while (this.#subscribers.size > 0 && (await this.#mutex.run(repositoryId, deliverNext))) await setImmediate();
    } catch (error) {
      logFault("reading the outbox", error);
    }
  }

  /** Picks up what a restart, a failure or another process left behind. */
  async deliverDue(): Promise<void> {
    const sql = "SELECT DISTINCT repositoryId FROM outbox WHERE dueAt <= $now";
    const repositoryIds = this.db.column<number>(sql, { now: this.now() });
    for (const id of repositoryIds) this.#resumeBacklog(id);
    await Promise.all(repositoryIds.map((id) => this.deliver(id)));
  }

  async idle(): Promise<void> {
    do {
      await Promise.all(this.#backlogs.values());
      await this.#mutex.idle();
    } while (this.#backlogs.size > 0);
  }

  #resumeBacklog(repositoryId: number): void {
    if (this.#backlogs.has(repositoryId)) return;
    const backlog = this.deliverBulk(repositoryId).finally(() => this.#backlogs.delete(repositoryId));
    this.#backlogs.set(repositoryId, backlog);
  }

  #next(repositoryId: number, largest = 0): Row | undefined {
    return this.db.get(
      `SELECT * FROM outbox WHERE repositoryId = $repositoryId AND bulk <= $largest AND dueAt <= $now
       ORDER BY bulk, id LIMIT 1`,
      { repositoryId, largest, now: this.now() },
    );
  }

  async #deliverOne({ id, repositoryId, type, payload, failures }: Row): Promise<void> {
    try {
      const event = { ...JSON.parse(payload), id, repositoryId };
      for (const subscriber of this.#subscribers.get(type) ?? []) await subscriber(event as never);
    } catch (error) {
      logFault(`delivering event ${id} (${type}), try ${failures + 1} of ${MOST_FAILURES}`, error);
      if (failures + 1 < MOST_FAILURES) {
        const dueAt = this.now() + Math.min(2 ** failures * SECOND, HOUR);
        this.db.update("outbox", { id }, { failures: failures + 1, dueAt });
        return;
      }
    }
    this.db.run("DELETE FROM outbox WHERE id = $id", { id });
  }
}
