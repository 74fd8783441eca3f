// GitHub's numbered pages. An endpoint passes `pageOf(context)` to one operation, and answers with what that found.
import { setImmediate } from "node:timers/promises";
import type { Json } from "../../common/json.ts";
import type { Operation } from "../../operations/operation.ts";
import { slicePage } from "../../store/query.ts";
import type { GitHubContext } from "./context.ts";

const USUAL_PAGE = 30;
const LARGEST_PAGE = 100;

export function pageOf({ query }: GitHubContext): { page: number; limit: number } {
  const positive = (text: string | undefined, usual: number, most: number): number => {
    return Number(text) >= 1 ? Math.min(Math.floor(Number(text)), most) : usual;
  };
  return {
    page: positive(query.page, 1, Number.MAX_SAFE_INTEGER),
    limit: positive(query.per_page, USUAL_PAGE, LARGEST_PAGE),
  };
}

/** One page with its `Link` header: a bare list, or with a `key`, an object that has the `total_count` too. */
export function pageResponse(
  context: GitHubContext,
  { total = 0 }: { total?: number },
  items: Json[],
  key?: string,
): Response {
  const { page, limit } = pageOf(context);
  const last = Math.ceil(total / limit);
  const links: string[] = [];
  if (page < last) links.push(linkTo(context, page + 1, "next"), linkTo(context, last, "last"));
  if (page > 1) links.push(linkTo(context, page - 1, "prev"), linkTo(context, 1, "first"));
  const headers: Record<string, string> = links.length > 0 ? { link: links.join(", ") } : {};
  return Response.json(key ? { total_count: total, [key]: items } : items, { headers });
}

/** For an operation that returns its list whole. */
export function wholeListResponse<Item>(
  context: GitHubContext,
  all: Item[],
  present: (item: Item) => Json,
  key?: string,
): Response {
  const page = slicePage(all, pageOf(context));
  return pageResponse(context, page, page.rows.map(present), key);
}

// A total is exact up to here, which is also as many runs as GitHub gives for one search.
const MOST_COUNTED = 1000;

type Items<Item> = Item[] | AsyncIterable<Item>;
type Present<Item> = (item: Item) => Json | Promise<Json>;

export async function* everyItem<Key extends string, Output extends Record<Key, unknown[]> & { next: string | null }>(
  { forward, request }: GitHubContext,
  operation: Operation<Output>,
  key: Key,
  input: object = {},
): AsyncGenerator<Output[Key][number]> {
  for (let cursor: string | null = ""; cursor !== null && !request.signal.aborted; ) {
    const page: Output = await forward(operation, { ...input, cursor, limit: LARGEST_PAGE });
    yield* page[key] as Output[Key][number][];
    cursor = page.next;
    // A filter that little passes reads a long way, and other requests must not wait for that.
    await setImmediate();
  }
}

export async function* keeping<Item>(items: Items<Item>, isWanted: (item: Item) => boolean): AsyncGenerator<Item> {
  for await (const item of items) if (isWanted(item)) yield item;
}

export async function* stoppingAt<Item>(items: Items<Item>, isPast: (item: Item) => boolean): AsyncGenerator<Item> {
  for await (const item of items) {
    if (isPast(item)) return;
    yield item;
  }
}

/** One page as a bare list. */
export async function paged<Item>(
  context: GitHubContext,
  items: Items<Item>,
  present: Present<Item>,
): Promise<Response> {
  const { shown, headers } = await cutPage(context, items, Array.isArray(items) ? items.length : 0);
  return Response.json(await presentAll(shown, present), { headers });
}

/** One page under `key`, beside the `total_count`. */
export async function counted<Item>(
  context: GitHubContext,
  key: string,
  items: Items<Item>,
  present: Present<Item>,
): Promise<Response> {
  const { shown, headers, seen } = await cutPage(context, items, Array.isArray(items) ? items.length : MOST_COUNTED);
  return Response.json({ total_count: seen, [key]: await presentAll(shown, present) }, { headers });
}

/** In turn, because presenting an item may start git. */
export async function presentAll<Item>(items: Item[], present: Present<Item>): Promise<Json[]> {
  const presented: Json[] = [];
  for (const item of items) presented.push(await present(item));
  return presented;
}

type Page<Item> = { shown: Item[]; seen: number; headers: Record<string, string> };

async function cutPage<Item>(context: GitHubContext, items: Items<Item>, countUpTo: number): Promise<Page<Item>> {
  const positive = (text?: string): number | undefined => (Number(text) >= 1 ? Math.floor(Number(text)) : undefined);
  const size = Math.min(positive(context.query.per_page) ?? USUAL_PAGE, LARGEST_PAGE);
  const page = positive(context.query.page) ?? 1;
  const end = page * size;
  const enough = Math.max(end, countUpTo) + 1;

  const shown: Item[] = [];
  let seen = 0;
  for await (const item of items) {
    if (seen >= end - size && seen < end) shown.push(item);
    if (++seen === enough) break;
  }

  const links: string[] = [];
  if (seen > end) links.push(linkTo(context, page + 1, "next"));
  if (seen > end && seen < enough) links.push(linkTo(context, Math.ceil(seen / size), "last"));
  if (page > 1) links.push(linkTo(context, page - 1, "prev"), linkTo(context, 1, "first"));
  return { shown, seen, headers: links.length > 0 ? { link: links.join(", ") } : {} };
}

function linkTo({ app, url, query }: GitHubContext, page: number, relation: string): string {
  return `<${app.url}${url.pathname}?${new URLSearchParams({ ...query, page: String(page) })}>; rel="${relation}"`;
}
