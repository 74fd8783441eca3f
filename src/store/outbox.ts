import { Lanes } from "../common/lanes.ts";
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
 * fails waits for its next try without holding up the rest.
 */
export class Outbox {
  readonly #subscribers = new Map<keyof Events, Subscriber[]>();
  readonly #wanted = new Map<keyof Events, (repositoryId: number) => boolean>();
  readonly #lanes = new Lanes();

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

  /** Returns the event's id. */
  emit<Type extends keyof Events>(repositoryId: number, type: Type, payload: Events[Type]): number {
    const id = this.db.insert("outbox", { repositoryId, type, payload: JSON.stringify(payload), dueAt: this.now() });
    this.db.afterCommit(() => void this.deliver(repositoryId));
    return id;
  }

  /** Resolves when the repository's events so far have been delivered. A subscriber must not wait for this. */
  async deliver(repositoryId: number): Promise<void> {
    // A process with no subscribers, such as an `admin` command, leaves its events for the server.
    if (this.#subscribers.size === 0) return;
    await this.#lanes
      .run(repositoryId, async () => {
        for (let row = this.#next(repositoryId); row; row = this.#next(repositoryId)) await this.#deliverOne(row);
      })
      .catch((error) => logFault("reading the outbox", error));
  }

  /** Picks up what a restart, a failure or another process left behind. */
  async deliverDue(): Promise<void> {
    const sql = "SELECT DISTINCT repositoryId FROM outbox WHERE dueAt <= $now";
    await Promise.all(this.db.column<number>(sql, { now: this.now() }).map((id) => this.deliver(id)));
  }

  idle(): Promise<void> {
    return this.#lanes.idle();
  }

  #next(repositoryId: number): Row | undefined {
    const sql = "SELECT * FROM outbox WHERE repositoryId = $repositoryId AND dueAt <= $now ORDER BY id LIMIT 1";
    return this.db.get(sql, { repositoryId, now: this.now() });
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
