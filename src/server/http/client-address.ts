import type { HttpContext } from "./context.ts";

/** Behind a proxy, the address that the proxy added. Those before it are only what the client claims. */
export function clientAddress({ app, request, peer }: Pick<HttpContext, "app" | "request" | "peer">): string {
  const forwarded = app.settings.behind_proxy ? request.headers.get("x-forwarded-for") : null;
  return forwarded?.split(",").at(-1)?.trim() ?? peer;
}
