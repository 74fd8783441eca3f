import type { Json } from "../../common/json.ts";
import { type PageInfo, slicePage } from "../../store/query.ts";
import type { HttpContext } from "../http/context.ts";

const USUAL_PAGE = 30;
const LARGEST_PAGE = 100;

export function pageOf({ query }: HttpContext): { page: number; limit: number } {
  const positive = (text: string | undefined, usual: number, most: number): number => {
    return Number(text) >= 1 ? Math.min(Math.floor(Number(text)), most) : usual;
  };
  return {
    page: positive(query.page, 1, Number.MAX_SAFE_INTEGER),
    limit: positive(query.per_page, USUAL_PAGE, LARGEST_PAGE),
  };
}

/** One page with its `Link` header: a bare list, or with a `key`, an object that has the `total_count` too. */
export function pageResponse(context: HttpContext, info: Partial<PageInfo>, items: Json[], key?: string): Response {
  return Response.json(key ? { total_count: info.total, [key]: items } : items, { headers: linkHeader(context, info) });
}

export function linkHeader(context: HttpContext, { total, next }: Partial<PageInfo>): Record<string, string> {
  const { page, limit } = pageOf(context);
  const last = Math.ceil((total ?? 0) / limit);
  const links: string[] = [];
  // A history that takes git too long to count has no total.
  if (page < last || next) links.push(linkTo(context, page + 1, "next"));
  if (page < last) links.push(linkTo(context, last, "last"));
  if (page > 1) links.push(linkTo(context, page - 1, "prev"), linkTo(context, 1, "first"));
  return links.length > 0 ? { link: links.join(", ") } : {};
}

/** For an operation that returns its list whole. */
export function wholeListResponse<Item>(
  context: HttpContext,
  all: Item[],
  present: (item: Item) => Json,
  key?: string,
): Response {
  const page = slicePage(all, pageOf(context));
  return pageResponse(context, page, page.rows.map(present), key);
}

function linkTo({ app, url, query }: HttpContext, page: number, relation: string): string {
  return `<${app.url}${url.pathname}?${new URLSearchParams({ ...query, page: String(page) })}>; rel="${relation}"`;
}
