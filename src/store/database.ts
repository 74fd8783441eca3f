import { Database, type Statement } from "bun:sqlite";
import { setImmediate } from "node:timers/promises";

export type SqlValue = string | number | boolean | Uint8Array | null | undefined;
/** Values for the `$name` placeholders of a statement. */
export type Bindings = Record<string, SqlValue>;
/** SQLite has no boolean. */
export type Bit = 0 | 1;
/** Whether a commit waits for the disk. "OFF" is only for a database that is thrown away afterwards. */
export type Synchronous = "FULL" | "OFF";

// A search's statement is made from what was typed, so there is no end to the different ones.
const MOST_STATEMENTS = 2000;

/** The one connection through which a process reads and writes. */
export class Db {
  readonly #sqlite: Database;
  readonly #atomically: (work: () => unknown) => unknown;
  readonly #statements = new Map<string, Statement>();
  readonly #remembered = new Map<(db: Db) => unknown, unknown>();
  #dataVersion?: number;
  #batch?: { works: (() => void)[]; committed: Promise<void> };
  #afterCommit: (() => void)[] = [];

  /** Called before each transaction that is not inside another. */
  beforeTransaction?: () => void;

  constructor(file: string, synchronous: Synchronous = "FULL") {
    this.#sqlite = new Database(file, { create: true, strict: true });
    this.#atomically = this.#sqlite.transaction((work: () => unknown) => work()).immediate;
    // `admin` commands write while the server runs, so a lock is waited for.
    this.script(`
      PRAGMA busy_timeout = 10000;
      PRAGMA synchronous = ${synchronous};
      PRAGMA journal_mode = WAL;
      PRAGMA foreign_keys = ON;
      PRAGMA temp_store = MEMORY;
    `);
  }

  get<Row>(sql: string, bindings: Bindings = {}): Row | undefined {
    return (this.#prepare(sql).get(bindings) as Row | null) ?? undefined;
  }

  all<Row>(sql: string, bindings: Bindings = {}): Row[] {
    return this.#prepare(sql).all(bindings) as Row[];
  }

  /** The first column of every row. */
  column<Value>(sql: string, bindings: Bindings = {}): Value[] {
    return this.#prepare(sql)
      .values(bindings)
      .map(([value]) => value as Value);
  }

  /** Returns how many rows changed. */
  run(sql: string, bindings: Bindings = {}): number {
    return this.#prepare(sql).run(bindings).changes;
  }

  /** Returns the new row's id. The table and column names must come from our code, never from input. */
  insert(table: string, row: Bindings): number {
    const columns = Object.keys(row);
    const sql = `INSERT INTO ${table} (${columns.join(", ")}) VALUES (${columns.map((name) => `$${name}`).join(", ")})`;
    return Number(this.#prepare(sql).run(row).lastInsertRowid);
  }

  /** Sets columns on the rows that equal `where`, and returns how many there were. */
  update(table: string, where: Bindings, changes: Bindings): number {
    const assignments = Object.keys(changes).map((name) => `${name} = $${name}`);
    const tests = Object.keys(where).map((name) => `${name} IS $where_${name}`);
    const tested = Object.fromEntries(Object.entries(where).map(([name, value]) => [`where_${name}`, value]));
    const sql = `UPDATE ${table} SET ${assignments.join(", ")} WHERE ${tests.join(" AND ")}`;
    return this.run(sql, { ...changes, ...tested });
  }

  script(sql: string): void {
    this.#sqlite.run(sql);
  }

  get isInTransaction(): boolean {
    return this.#sqlite.inTransaction;
  }

  /** All or nothing. The work must be synchronous; inside another transaction it becomes a savepoint. */
  transaction<Result>(work: () => Result): Result {
    if (!this.isInTransaction) this.beforeTransaction?.();
    const effectsBefore = this.#afterCommit.length;
    let result: Result;
    try {
      result = this.#atomically(work) as Result;
    } catch (error) {
      this.#afterCommit.length = effectsBefore;
      this.#remembered.clear();
      throw error;
    }
    if (!this.#sqlite.inTransaction) for (const effect of this.#afterCommit.splice(0)) effect();
    return result;
  }

  /**
   * A transaction that shares its commit with those of other requests that have arrived by now. It still fails alone,
   * and resolves only once it is durable.
   */
  async batched<Result>(work: () => Result): Promise<Result> {
    this.#batch ??= { works: [], committed: setImmediate().then(() => this.#commitBatch()) };
    const { promise: result, resolve, reject } = Promise.withResolvers<Result>();
    this.#batch.works.push(() => Promise.try(() => this.transaction(work)).then(resolve, reject));
    const [, outcome] = await Promise.all([this.#batch.committed, result]);
    return outcome;
  }

  /** Holds a side effect until what caused it is durable, and drops it on a rollback. */
  afterCommit(effect: () => void): void {
    if (this.#sqlite.inTransaction) this.#afterCommit.push(effect);
    else effect();
  }

  /**
   * What `read` returned last time, which its caller keeps up to date with this connection's writes. It is read again
   * after a rollback, and after another connection has written.
   */
  remembered<Value>(read: (db: Db) => Value): Value {
    const [version] = this.column<number>("PRAGMA data_version");
    if (version !== this.#dataVersion) this.#remembered.clear();
    this.#dataVersion = version;
    return this.#remembered.getOrInsertComputed(read, () => read(this)) as Value;
  }

  /** A whole, synced copy as of now, into a file that does not exist. Writers are not held up. */
  copyTo(file: string): void {
    this.run("VACUUM INTO $file", { file });
  }

  [Symbol.dispose](): void {
    this.close();
  }

  close(): void {
    this.#forgetStatements();
    this.#sqlite.close();
  }

  #commitBatch(): void {
    const { works = [] } = this.#batch ?? {};
    this.#batch = undefined;
    this.transaction(() => {
      for (const work of works) {
        work();
        // A full disk makes SQLite roll back everything, and the work after it must not go on by itself.
        if (!this.#sqlite.inTransaction) throw new Error("The database rolled back a batch of writes.");
      }
    });
  }

  #forgetStatements(): void {
    for (const statement of this.#statements.values()) statement.finalize();
    this.#statements.clear();
  }

  #prepare(sql: string): Statement {
    if (this.#statements.size > MOST_STATEMENTS) this.#forgetStatements();
    // SQLite plans a statement again each time that a bare parameter of it is bound, which costs ten times the query.
    // A unary plus changes no value, and hides the parameter from the planner.
    return this.#statements.getOrInsertComputed(sql, () => this.#sqlite.prepare(sql.replaceAll(/\$\w+/g, "+$&")));
  }
}
