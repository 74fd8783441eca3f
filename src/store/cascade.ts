// Deleting rows from which very many others hang, a few at a time. The foreign keys say which those are.
import type { Db } from "./database.ts";

const ROWS_IN_A_STEP = 100;

/** The rows of `table` whose `column` has one of the values. The names must come from our code, never from input. */
export type Rows = { table: string; column: string; values: number[] };

type Dependant = { table: string; column: string };

/**
 * Each step deletes a few rows, those that depend on others first, so the steps can be left off and begun again.
 * Nothing may read the rows meanwhile.
 */
export function* deletionSteps(db: Db, { table, column, values }: Rows): Generator<void> {
  const { key, dependants } = db.remembered(readTables).get(table) as Table;
  const some = `SELECT ${key} FROM ${table} WHERE ${column} IN (SELECT value FROM json_each($values)) LIMIT ${ROWS_IN_A_STEP}`;
  const bindings = { values: JSON.stringify(values) };
  if (dependants.length === 0) {
    while (db.run(`DELETE FROM ${table} WHERE (${key}) IN (${some})`, bindings) > 0) yield;
    return;
  }
  for (let ids = db.column<number>(some, bindings); ids.length > 0; ids = db.column(some, bindings)) {
    for (const dependant of dependants) yield* deletionSteps(db, { ...dependant, values: ids });
    db.run(`DELETE FROM ${table} WHERE id IN (SELECT value FROM json_each($ids))`, { ids: JSON.stringify(ids) });
    yield;
  }
}

/** Only a table with an `id` has dependants here. What hangs from any other is little, and is left to SQLite. */
type Table = { key: string; dependants: Dependant[] };

function readTables(db: Db): Map<string, Table> {
  const keys = db.all<{ name: string; key: string }>(
    `SELECT tables.name, coalesce((SELECT group_concat(name) FROM pragma_table_info(tables.name) WHERE pk), 'rowid') AS key
     FROM sqlite_schema AS tables WHERE type = 'table'`,
  );
  const links = db.all<Dependant & { parent: string }>(
    `SELECT tables.name AS "table", links."from" AS "column", links."table" AS parent
     FROM sqlite_schema AS tables, pragma_foreign_key_list(tables.name) AS links
     WHERE tables.type = 'table' AND on_delete = 'CASCADE'`,
  );
  const dependantsOf = (name: string): Dependant[] => links.filter(({ parent }) => parent === name);
  return new Map(keys.map(({ name, key }) => [name, { key, dependants: key === "id" ? dependantsOf(name) : [] }]));
}
