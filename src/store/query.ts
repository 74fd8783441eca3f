// Filtering, sorting, counting and paging, written once for every list.
import type { Bindings, Db, SqlValue } from "./database.ts";

/** A list among the values is bound as JSON, for `IN (SELECT value FROM json_each($name))`. */
export type FilterValues = Record<string, SqlValue | readonly (string | number)[]>;

export type ListQuery<Filter> = {
  /** `SELECT … FROM …`, up to where the `WHERE` would be. */
  select: string;
  /** A test for every row. */
  where?: string;
  /** For each field of a filter, the test that applies when the field is given. It may use any field as `$name`. */
  filters: { [Name in keyof Filter]-?: string };
  /** A unique column, as `table.column`. It breaks the ties of a sort. Without one it is the cursor, and a number. */
  key: string;
};

/** `sort` is an SQL expression from our code, never from input. Without either, the highest key comes first. */
export type Order = { sort?: string; direction?: "asc" | "desc" };

/** A page is asked for by the `next` of the one before, or by its number, which has the whole list counted too. */
export type PageRequest = { limit: number; cursor?: number; page?: number };
export type PageInfo = { next: string | null; total?: number };
export type Page<Row> = PageInfo & { rows: Row[] };

/** One statement, and one more to count for a numbered page. */
export function selectPage<Row, Filter extends FilterValues>(
  db: Db,
  query: ListQuery<Filter>,
  filter: Filter,
  request: PageRequest & Order,
): Page<Row> {
  const { limit, page, sort, direction = "desc" } = request;
  // In the order of the key a cursor is a key, which new rows do not shift. In any other it counts rows.
  const after = sort || page ? undefined : request.cursor;
  const offset = after ? 0 : offsetOf(request);
  const beyond = after ? `AND ${query.key} ${direction === "asc" ? ">" : "<"} $pageAfter` : "";
  const found = db.all<Row>(
    `${filtered(query, filter)} ${beyond} ${orderBy(query, request)} LIMIT $pageLimit OFFSET $pageOffset`,
    { ...bindingsOf(filter), pageAfter: after, pageLimit: limit + 1, pageOffset: offset },
  );
  const rows = found.slice(0, limit);
  const total = page ? countRows(db, query, filter) : undefined;
  if (found.length <= limit) return { rows, next: null, total };
  const keyColumn = query.key.split(".").at(-1) as keyof Row;
  return { rows, next: String(sort ? offset + limit : rows.at(-1)?.[keyColumn]), total };
}

/** Every row that passes, for a list that cannot grow long. */
export function selectAll<Row, Filter extends FilterValues>(
  db: Db,
  query: ListQuery<Filter>,
  filter: Filter,
  order: Order = {},
): Row[] {
  return db.all(`${filtered(query, filter)} ${orderBy(query, order)}`, bindingsOf(filter));
}

export function countRows<Filter extends FilterValues>(db: Db, query: ListQuery<Filter>, filter: Filter): number {
  const [count = 0] = db.column<number>(`SELECT count(*) FROM (${filtered(query, filter)})`, bindingsOf(filter));
  return count;
}

/** How many rows come before the page, in a list whose cursor counts rows. */
export function offsetOf({ limit, cursor = 0, page }: PageRequest): number {
  return page ? (page - 1) * limit : cursor;
}

/** For a list that git pages: `found` was read from `offsetOf(request)`, with one row more than the limit. */
export function pageFrom<Row>(found: Row[], request: PageRequest, total?: number): Page<Row> {
  const { limit } = request;
  return { rows: found.slice(0, limit), next: found.length > limit ? String(offsetOf(request) + limit) : null, total };
}

/** A page of a list that is whole in memory, because it came from git or cannot grow long. */
export function slicePage<Row>(all: Row[], request: PageRequest): Page<Row> {
  const start = offsetOf(request);
  return pageFrom(all.slice(start, start + request.limit + 1), request, request.page ? all.length : undefined);
}

/** The rows whose `column` has one of the values, in one statement. `rest` may add `AND …` or `ORDER BY …`. */
export function selectIn<Row>(db: Db, select: string, column: string, values: (number | string)[], rest = ""): Row[] {
  return db.all(`${select} WHERE ${column} IN (SELECT value FROM json_each($values)) ${rest}`, {
    values: JSON.stringify(values),
  });
}

/** By id, in one statement. An id that no row has is left out. `column` is the id's, as `table.id`. */
export function loadMany<Row extends { id: number }>(
  db: Db,
  select: string,
  column: string,
  ids: number[],
): Map<number, Row> {
  return new Map(selectIn<Row>(db, select, column, ids).map((row) => [row.id, row]));
}

export function whereClause<Filter extends FilterValues>(
  { where, filters }: ListQuery<Filter>,
  filter: Filter,
): string {
  const given = Object.entries<string>(filters).filter(([name]) => filter[name] !== undefined);
  const tests = [where ?? "true", ...given.map(([, test]) => test)];
  return `WHERE ${tests.map((test) => `(${test})`).join(" AND ")}`;
}

function filtered<Filter extends FilterValues>(query: ListQuery<Filter>, filter: Filter): string {
  return `${query.select} ${whereClause(query, filter)}`;
}

function orderBy({ key }: { key: string }, { sort, direction }: Order): string {
  const way = direction === "asc" ? "ASC" : "DESC";
  return sort ? `ORDER BY ${sort} ${way}, ${key} ${way}` : `ORDER BY ${key} ${way}`;
}

function bindingsOf(filter: FilterValues): Bindings {
  const bind = (value: FilterValues[string]): SqlValue =>
    (Array.isArray(value) ? JSON.stringify(value) : value) as SqlValue;
  return Object.fromEntries(Object.entries(filter).map(([name, value]) => [name, bind(value)]));
}
