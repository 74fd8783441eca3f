import type { AnyElysia } from "elysia";
import { refuse } from "../../common/refusal.ts";
import { door, UNPARSED } from "../http/context.ts";
import { errorResponse } from "../http/responses.ts";

export function unknownRoutes(): AnyElysia {
  return door()
    .onError(({ error, request }) => errorResponse(error, request))
    .all(
      "/*",
      ({ request, url }) => {
        return refuse("not_found", `There is no route ${request.method} ${url.pathname}. /api/docs lists them.`);
      },
      UNPARSED,
    );
}
