// Relay's connections: lists that are read a page at a time. A page is read, and a list counted, only if that is asked for.
import type { Page, PageRequest } from "../../store/query.ts";
import { type Definition, type Fields, objectType } from "./definitions.ts";
import { TypedError } from "./errors.ts";

export const LARGEST_PAGE = 100;

export type Paging = { first?: number; last?: number; after?: string; before?: string };

export const DIRECTIONS = { ASC: "asc", DESC: "desc" } as const;
export type Ordering<Field> = { field: Field; direction: keyof typeof DIRECTIONS };

type MaybePromise<Value> = Value | Promise<Value>;

export type Slice = {
  /** Each may be a promise. */
  nodes: unknown[];
  cursorAt: (index: number) => string;
  hasNextPage: boolean;
  hasPreviousPage: boolean;
};

export type Connection = { count: () => MaybePromise<number>; slice: () => MaybePromise<Slice> };

export function once<Value>(compute: () => Value): () => Value {
  let held: { value: Value } | undefined;
  return () => {
    held ??= { value: compute() };
    return held.value;
  };
}

export function encodeCursor(...numbers: number[]): string {
  return Buffer.from(`cursor:${numbers.join(":")}`).toString("base64");
}

export function decodeCursor(cursor: string): [number, ...number[]] {
  const text = Buffer.from(cursor, "base64").toString();
  if (/^cursor(:\d{1,15}){1,2}$/.test(text)) return text.split(":").slice(1).map(Number) as [number, ...number[]];
  throw new TypedError("INVALID_CURSOR_ARGUMENTS", `\`${cursor.slice(0, 100)}\` does not appear to be a valid cursor.`);
}

/** The part of the places from `from` up to `to` that `first` or `last` asks for. */
function windowOf({ first, last }: Paging, from: number, to: number): [start: number, end: number] {
  const end = Math.max(from, to);
  return last === undefined ? [from, Math.min(end, from + (first ?? LARGEST_PAGE))] : [Math.max(from, end - last), end];
}

/**
 * Of a list that is in memory, or whose ids are. A cursor holds the item's place and its id, so that a client that
 * deletes what it reads skips nothing.
 */
export function listConnection<Item extends object>(
  items: Item[],
  paging: Paging,
  toNode: (item: Item) => unknown = (item) => item,
): Connection {
  const idOf = (item?: Item): number => (item && "id" in item ? Number(item.id) : 0);
  const boundary = (cursor: string, past: 0 | 1): number => {
    const [place, id] = decodeCursor(cursor);
    if (!id) return place + past;
    const found = items.findIndex((item) => idOf(item) === id);
    if (found >= 0) return found + past;
    const isInOrderOfIds = items.every((item, index) => idOf(item) > idOf(items[index - 1]));
    return isInOrderOfIds ? items.filter((item) => idOf(item) < id).length : place;
  };
  const slice = (): Slice => {
    const from = paging.after ? boundary(paging.after, 1) : 0;
    const [start, end] = windowOf(paging, from, paging.before ? boundary(paging.before, 0) : items.length);
    return {
      nodes: items.slice(start, end).map(toNode),
      cursorAt: (index) => encodeCursor(start + index, idOf(items[start + index])),
      hasNextPage: end < items.length,
      hasPreviousPage: start > 0,
    };
  };
  return { count: () => items.length, slice: once(slice) };
}

export const EMPTY_CONNECTION: Connection = listConnection([], {});

/** Of a list whose cursor counts rows. A request for a numbered page has it counted. */
export function offsetConnection<Row>(
  paging: Paging,
  read: (request: PageRequest) => Promise<Page<Row>>,
  toNode: (row: Row) => unknown = (row) => row,
): Connection {
  const count = once(async () => (await read({ page: 1, limit: 1 })).total ?? 0);
  const slice = async (): Promise<Slice> => {
    const from = paging.after ? decodeCursor(paging.after)[0] + 1 : 0;
    const wholeEnd = paging.last === undefined ? Number.POSITIVE_INFINITY : await count();
    const [start, end] = windowOf(paging, from, paging.before ? decodeCursor(paging.before)[0] : wholeEnd);
    const { rows, next } = await read({ cursor: start || undefined, limit: Math.max(end - start, 1) });
    return {
      nodes: rows.slice(0, end - start).map(toNode),
      cursorAt: (index) => encodeCursor(start + index),
      hasNextPage: next !== null || rows.length > end - start,
      hasPreviousPage: start > 0,
    };
  };
  return { count, slice: once(slice) };
}

function fromSlice<Result>(connection: Connection, take: (slice: Slice) => Result): MaybePromise<Result> {
  const slice = connection.slice();
  return slice instanceof Promise ? slice.then(take) : take(slice);
}

export const PAGE_INFO: Definition = objectType<Slice>("PageInfo", {
  "hasNextPage: Boolean!": ({ hasNextPage }) => hasNextPage,
  "hasPreviousPage: Boolean!": ({ hasPreviousPage }) => hasPreviousPage,
  "startCursor: String": ({ nodes, cursorAt }) => (nodes.length > 0 ? cursorAt(0) : null),
  "endCursor: String": ({ nodes, cursorAt }) => (nodes.length > 0 ? cursorAt(nodes.length - 1) : null),
});

type ConnectionOptions<Source> = {
  /** What the names of the connection and the edge start with, if not with the node's. */
  name?: string;
  /** The name of an edge that is defined elsewhere. */
  edge?: string;
  /** For GitHub's few edges whose node is never null. */
  isNodeRequired?: boolean;
  /** In place of `totalCount`, or with it. */
  fields?: Fields<Source>;
};

export const TOTAL_COUNT: Fields<Connection> = { "totalCount: Int!": (connection) => connection.count() };

export function connectionType<Source extends Connection>(
  node: string,
  { name = node, edge, isNodeRequired, fields = TOTAL_COUNT }: ConnectionOptions<Source> = {},
): Definition[] {
  const edgesOf = ({ nodes, cursorAt }: Slice): object[] => nodes.map((node, at) => ({ node, cursor: cursorAt(at) }));
  const connection = objectType<Source>(`${name}Connection`, {
    [`nodes: [${node}]`]: (source) => fromSlice(source, ({ nodes }) => nodes),
    [`edges: [${edge ?? `${name}Edge`}]`]: (source) => fromSlice(source, edgesOf),
    "pageInfo: PageInfo!": (source) => source.slice(),
    ...fields,
  });
  if (edge) return [connection];
  return [connection, `type ${name}Edge { cursor: String! node: ${node}${isNodeRequired ? "!" : ""} }`];
}

/** A copy, in the order that was asked for. */
export function sorted<Item, Field extends string>(
  items: Item[],
  { field, direction }: Ordering<Field>,
  keys: Record<Field, (item: Item) => string | number>,
): Item[] {
  const key = keys[field];
  const ascending = items.toSorted((a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b)));
  return direction === "ASC" ? ascending : ascending.reverse();
}

/** For a connection's `query`, which is part of a name. */
export function matches(query: string | undefined, ...texts: string[]): boolean {
  return !query || texts.some((text) => text.toLowerCase().includes(query.toLowerCase()));
}
