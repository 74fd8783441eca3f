import { setImmediate } from "node:timers/promises";
import { KeyedMutex } from "../common/keyed-mutex.ts";
import { log, logFault } from "../common/log.ts";
import { HOUR, SECOND } from "../common/time.ts";
import type { Bindings, Db } from "./database.ts";

/** Event names and their payloads. The folder that emits an event adds it here by declaration merging. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to from other files
export interface Events {}

export type Event<Type extends keyof Events> = Events[Type] & { id: number; repositoryId: number };

type Subscriber = { name: string; handle: (event: never) => unknown; inOrderOf?: PropertyKey };

type Row = {
  id: number;
  repositoryId: number;
  type: keyof Events;
  payload: string;
  bulk: number;
  failures: number;
  /** These three are set on a copy of an event, which one subscriber has yet to get. */
  eventId: number | null;
  subscriber: string | null;
  orderKey: string | null;
};

const MOST_FAILURES = 20;
// About eight minutes. An event that can never be delivered must not hold up a branch's runs for hours.
const MOST_FAILURES_AHEAD_OF_OTHERS = 10;

/**
 * How a lower folder reaches a higher one. An event is a row written in the transaction that caused it. A repository's
 * go in order, except that those which came in bulk give way to others, and each goes to its subscribers in the order in
 * which they subscribed. One that fails gets a copy to itself, which is tried again later. A crash repeats the event that
 * was being delivered, so subscribers must be idempotent.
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

  /**
   * `name` is stored with what the subscriber has yet to get, so renaming one takes a migration. With `inOrderOf`, such as
   * "ref", an event waits while an earlier one with the same value in that field is still to be tried again.
   */
  subscribe<Type extends keyof Events>(
    name: string,
    type: Type,
    handle: (event: Event<Type>) => unknown,
    inOrderOf?: keyof Event<Type>,
  ): void {
    const subscribers = this.#subscribers.getOrInsert(type, []);
    if (subscribers.some((other) => other.name === name)) throw new Error(`"${name}" already subscribes to ${type}.`);
    subscribers.push({ name, handle, inOrderOf });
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
         AND NOT EXISTS (
           SELECT 1 FROM outbox earlier
           WHERE earlier.repositoryId = outbox.repositoryId AND earlier.subscriber = outbox.subscriber
             AND earlier.orderKey = outbox.orderKey AND earlier.id < outbox.id
         )
       ORDER BY bulk, id LIMIT 1`,
      { repositoryId, largest, now: this.now() },
    );
  }

  #deliverOne(row: Row): Promise<void> {
    return row.subscriber === null ? this.#deliverToAll(row) : this.#deliverCopy(row);
  }

  async #deliverToAll(row: Row): Promise<void> {
    const { id, repositoryId, type, payload, bulk } = row;
    const copies: Bindings[] = [];
    for (const subscriber of this.#subscribers.get(type) ?? []) {
      const orderKey = subscriber.inOrderOf ? String(eventOf(row)[subscriber.inOrderOf]) : null;
      const queue = { repositoryId, subscriber: subscriber.name, orderKey };
      if (this.#countWaiting(queue) > 0) copies.push({ ...queue, failures: 0, dueAt: this.now() });
      else if (!(await tryDelivery(subscriber, row))) copies.push({ ...queue, failures: 1, dueAt: this.#nextTry(0) });
    }
    this.db.transaction(() => {
      // The row is gone if its repository was deleted meanwhile.
      if (this.#remove(row) === 0) return;
      for (const copy of copies) this.db.insert("outbox", { ...copy, eventId: id, type, payload, bulk });
    });
  }

  async #deliverCopy(row: Row): Promise<void> {
    const { id, type, failures } = row;
    const subscriber = this.#subscribers.get(type)?.find(({ name }) => name === row.subscriber);
    const isDone = !subscriber || (await tryDelivery(subscriber, row));
    const most = this.#countWaiting(row) > 1 ? MOST_FAILURES_AHEAD_OF_OTHERS : MOST_FAILURES;
    if (!isDone && failures + 1 < most) {
      this.db.update("outbox", { id }, { failures: failures + 1, dueAt: this.#nextTry(failures) });
      return;
    }
    if (!isDone) log("error", `gave up delivering event ${row.eventId} (${type}) to ${row.subscriber}`);
    this.#remove(row);
  }

  #countWaiting({ repositoryId, subscriber, orderKey }: Pick<Row, "repositoryId" | "subscriber" | "orderKey">): number {
    if (orderKey === null) return 0;
    const [count = 0] = this.db.column<number>(
      "SELECT count(*) FROM outbox WHERE repositoryId = $repositoryId AND subscriber = $subscriber AND orderKey = $orderKey",
      { repositoryId, subscriber, orderKey },
    );
    return count;
  }

  #nextTry(failures: number): number {
    return this.now() + Math.min(2 ** failures * SECOND, HOUR);
  }

  #remove({ id }: Row): number {
    return this.db.run("DELETE FROM outbox WHERE id = $id", { id });
  }
}

function eventOf({ id, eventId, repositoryId, payload }: Row): never {
  return { ...JSON.parse(payload), id: eventId ?? id, repositoryId } as never;
}

async function tryDelivery({ name, handle }: Subscriber, row: Row): Promise<boolean> {
  try {
    await handle(eventOf(row));
    return true;
  } catch (error) {
    logFault(`delivering event ${row.eventId ?? row.id} (${row.type}) to ${name}, try ${row.failures + 1}`, error);
    return false;
  }
}
