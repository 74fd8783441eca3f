// What has been imported, and what the source said of it then. With that, a later import can tell which side has changed.
import { isDeepStrictEqual } from "node:util";
import type { Db } from "../../../store/database.ts";
import type { Kind, Receipt } from "../records.ts";

export type Key = string | number;
export type Entry = { localId: number; agreed: Record<string, string> };

/** Something that both sides can change. `what` names it in a report, and `ours` is undefined if it is not here. */
export type Pair<Fields> = { kind: Kind; key: Key; what: string; ours: Fields | undefined; theirs: Fields };

type KeyRange = { prefix?: string; after?: string; limit?: number };

export type Verdict = "agree" | "keep" | "take" | "conflict";

const LONGEST_PLAIN_VALUE = 48;

const TABLES = {
  repository: { table: "imported", column: "repositoryId" },
  owner: { table: "imported_by_owners", column: "ownerId" },
} as const;

/** `agreed` is undefined if it is not known, and then no difference can be put down to one side. */
export function judge(agreed: string | undefined, ours: string, theirs: string): Verdict {
  if (ours === theirs) return "agree";
  if (theirs === agreed) return "keep";
  return ours === agreed ? "take" : "conflict";
}

function digest(value: unknown): string {
  const text = JSON.stringify(value ?? null);
  return text.length <= LONGEST_PLAIN_VALUE ? text : Bun.SHA256.hash(text, "base64url").slice(0, 22);
}

export function digests(fields: object): Entry["agreed"] {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, digest(value)]));
}

export class Ledger {
  readonly #table: string;
  readonly #column: string;

  constructor(
    private readonly db: Db,
    level: keyof typeof TABLES,
    private readonly id: number,
    readonly receipt: Receipt,
  ) {
    this.#table = TABLES[level].table;
    this.#column = TABLES[level].column;
  }

  /** What is deleted here keeps its entry, so that it does not come back. */
  entry(kind: Kind, key: Key): Entry | undefined {
    const row = this.db.get<{ localId: number; agreed: string }>(
      `SELECT localId, agreed FROM ${this.#table} WHERE ${this.#column} = $id AND kind = $kind AND key = $key`,
      { id: this.id, kind, key: String(key) },
    );
    return row && { localId: row.localId, agreed: JSON.parse(row.agreed) };
  }

  idOf(kind: Kind, key: Key): number | undefined {
    return this.entry(kind, key)?.localId;
  }

  has(kind: Kind, key: Key): boolean {
    return this.entry(kind, key) !== undefined;
  }

  /** In order, the keys that begin with `prefix` and come after `after`, each with its mark. */
  marks(kind: Kind, { prefix = "", after, limit = -1 }: KeyRange = {}): Map<string, string> {
    const rows = this.db.all<{ key: string; mark: string }>(
      `SELECT key, coalesce(agreed ->> 'mark', '') AS mark FROM ${this.#table}
       WHERE ${this.#column} = $id AND kind = $kind AND key >= max($prefix, coalesce($after, ''))
         AND key IS NOT $after AND key < $prefix || char(1114111)
       ORDER BY key LIMIT $limit`,
      { id: this.id, kind, prefix, after, limit },
    );
    return new Map(rows.map(({ key, mark }) => [key, mark]));
  }

  keys(kind: Kind, prefix?: string): string[] {
    return [...this.marks(kind, { prefix }).keys()];
  }

  save(kind: Kind, key: Key, localId: number, agreed: Entry["agreed"] = {}): void {
    this.db.run(
      `REPLACE INTO ${this.#table} (${this.#column}, kind, key, localId, agreed) VALUES ($id, $kind, $key, $localId, $agreed)`,
      { id: this.id, kind, key: String(key), localId, agreed: JSON.stringify(agreed) },
    );
  }

  /** Saves something that has just been added, and counts it. */
  record(kind: Kind, key: Key, localId = 0, fields: object = {}): void {
    this.save(kind, key, localId, digests(fields));
    this.count("added", kind);
  }

  forget(kind: Kind, key: Key): void {
    const sql = `DELETE FROM ${this.#table} WHERE ${this.#column} = $id AND kind = $kind AND key = $key`;
    this.db.run(sql, { id: this.id, kind, key: String(key) });
  }

  count(list: "added" | "changed" | "removed", kind: Kind): void {
    this.receipt[list][kind] = (this.receipt[list][kind] ?? 0) + 1;
  }

  note(sentence: string): void {
    this.receipt.notes.push(sentence);
  }

  conflict(sentence: string): void {
    this.receipt.conflicts.push(sentence);
  }

  /** The fields that have changed only at the source, which the caller has to write. Reports those changed on both sides. */
  reconcile<Fields extends object>({ kind, key, what, ours, theirs }: Pair<Fields>): Partial<Fields> | undefined {
    const entry = this.entry(kind, key);
    if (!entry) return undefined;
    const said = digests(theirs);
    if (isDeepStrictEqual(said, entry.agreed)) return undefined;
    if (!ours) {
      if (Object.keys(entry.agreed).length > 0) this.conflict(`${what} changed at the source, and was deleted here.`);
      this.save(kind, key, entry.localId, said);
      return undefined;
    }

    const here = digests(ours);
    const byVerdict = Object.groupBy(Object.keys(said), (name) => {
      return judge(entry.agreed[name], String(here[name]), String(said[name]));
    });
    const { agree = [], take = [], conflict } = byVerdict;
    if (conflict) this.conflict(`${what} changed on both sides: ${conflict.join(", ")}.`);
    const settled = Object.fromEntries([...agree, ...take].map((name) => [name, String(said[name])]));
    this.save(kind, key, entry.localId, { ...entry.agreed, ...settled });
    if (take.length === 0) return undefined;
    this.count("changed", kind);
    return Object.fromEntries(Object.entries(theirs).filter(([name]) => take.includes(name))) as Partial<Fields>;
  }

  /** Adds it, or brings it up to date. `write` is given every field, and returns the id of a new row. */
  keepInStep<Fields extends object>(pair: Pair<Fields>, write: (fields: Fields) => unknown): void {
    const { kind, key, what, ours, theirs } = pair;
    if (this.has(kind, key)) {
      const changes = this.reconcile(pair);
      if (changes) write({ ...theirs, ...ours, ...changes });
    } else if (!ours) {
      const id = write(theirs);
      this.record(kind, key, typeof id === "number" ? id : 0, theirs);
    } else if (isDeepStrictEqual(ours, theirs)) this.save(kind, key, 0, digests(theirs));
    else this.conflict(`${what} was made on both sides, and differs.`);
  }

  /** For something that the source no longer has. It goes here too, unless it has been changed here. */
  withdraw({ kind, key, what, ours }: Omit<Pair<object>, "theirs">, remove: () => void): void {
    const entry = this.entry(kind, key);
    if (!entry) return;
    if (ours && !isDeepStrictEqual(digests(ours), entry.agreed)) {
      this.conflict(`${what} was removed at the source, and changed here.`);
      return;
    }
    if (ours) {
      remove();
      this.count("removed", kind);
    }
    this.forget(kind, key);
  }
}
