import { unescape as percentDecode } from "node:querystring";
import { type Actor, ANONYMOUS } from "../../accounts/actor.ts";
import { SESSION_LIFETIME, sessionUser } from "../../accounts/sessions.ts";
import { SECOND } from "../../common/time.ts";
import type { Operation } from "../../operations/operation.ts";
import type { App } from "../../store/app.ts";
import type { Exchange } from "../http/route.ts";

const COOKIE = "reviewos_session";

/** One request from a browser. */
export type PageContext = Exchange & {
  actor: Actor;
  session?: string;
  query: Record<string, string>;
  /** What follows a `/*` at the end of the page's path, decoded. */
  rest: string;
  /** Calls an operation as the visitor. The path's parameters, such as `owner` and `repo`, are added to the input. */
  call: <Output>(operation: Operation<Output>, input?: object) => Promise<Output>;
};

export function pageContextOf(exchange: Exchange, path = ""): PageContext {
  const { app, url, params } = exchange;
  const cookie = cookieOf(exchange, COOKIE);
  const user = cookie ? sessionUser(app, cookie) : undefined;
  const actor: Actor = user ? { kind: "user", user } : ANONYMOUS;
  const rest = path.endsWith("/*") ? url.pathname.split("/").slice(path.split("/").length - 1) : [];
  return {
    ...exchange,
    actor,
    session: user && cookie ? cookie : undefined,
    query: Object.fromEntries(url.searchParams),
    rest: percentDecode(rest.join("/")),
    call: (operation, input) => operation.forward(app, actor, { ...input, ...params }),
  };
}

/** The header that signs a browser in, or without a session signs it out. */
export function sessionCookie(app: App, session?: string): Record<string, string> {
  return cookieHeader(app, COOKIE, session ?? "", session ? SESSION_LIFETIME : 0);
}

export function cookieHeader(app: App, name: string, value: string, lifetime: number): Record<string, string> {
  const options = { path: "/", httpOnly: true, sameSite: "lax", secure: app.url.startsWith("https:") } as const;
  return { "set-cookie": new Bun.Cookie(name, value, { ...options, maxAge: lifetime / SECOND }).toString() };
}

export function cookieOf({ request }: Exchange, name: string): string | null {
  return new Bun.CookieMap(request.headers.get("cookie") ?? "").get(name);
}
