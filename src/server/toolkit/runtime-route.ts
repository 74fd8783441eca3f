// The toolkit's older services: cache v1, and artifacts up to v3.
import { refuse } from "../../common/refusal.ts";
import type { Job } from "../../engine/records/jobs.ts";
import type { HttpContext, Method } from "../http/context.ts";

/** `path` is under the toolkit's own. */
export type RuntimeRoute = {
  method: Method;
  path: string;
  answer: (context: HttpContext, job: Job) => Response | Promise<Response>;
};

export function runtimeRoute(method: Method, path: string, answer: RuntimeRoute["answer"]): RuntimeRoute {
  return { method, path, answer };
}

export type ContentRange = { start: number; end: number; total: number };

/** `end` is the last byte, which for an empty file is -1. A total of `*` is NaN. */
export function contentRangeOf({ headers }: Request): ContentRange {
  const [, start, end, total] = /^bytes (\d+)-(-1|\d+)\/(\d+|\*)$/.exec(headers.get("content-range") ?? "") ?? [];
  if (!start) refuse("invalid", "The request needs a Content-Range such as bytes 0-1023/*.");
  return { start: Number(start), end: Number(end), total: Number(total) };
}
