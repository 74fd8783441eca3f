// From a view to the response that a browser gets.

import type { VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { ErrorPage } from "../../../views/components/error-page.tsx";
import { MarkdownAllowance } from "../../../views/markdown/allowance.ts";
import { type Viewer, ViewerContext } from "../../../views/viewer.ts";
import type { Account } from "../../accounts/accounts.ts";
import { csrfToken } from "../../accounts/sessions.ts";
import { poolsManagedBy } from "../../fleet/pools.ts";
import { countUnread } from "../../notifications/inbox.ts";
import type { App } from "../../store/app.ts";
import { describeFailure, redirect } from "../http/responses.ts";
import type { PageContext } from "./context.ts";

/** In an address, it names the page that a form has answered with. */
export const RESULT_FIELD = "_result";

const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "private, no-cache",
};

function contentSecurityPolicy(imageSources: string[]): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    ["img-src 'self' data:", ...imageSources].join(" "),
    "connect-src 'self'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "base-uri 'none'",
  ].join("; ");
}

export function respond(
  context: PageContext,
  view: VNode | Response,
  status = 200,
  refused?: Viewer["refused"],
): Response {
  if (view instanceof Response) return view;
  const { app, actor, session } = context;
  const { outside_images_in_files, image_hosts } = app.settings;
  const viewer: Viewer = {
    user: actor.kind === "user" ? describeUser(app, actor.user) : undefined,
    csrf: session && csrfToken(app, session),
    // What is hidden and what does not exist have to give the very same page.
    pageId: session && (status < 400 || refused) ? crypto.randomUUID() : undefined,
    address: ownAddress(context),
    isAnswerToForm: context.request.method === "POST",
    now: app.now(),
    markdown: new MarkdownAllowance({ origin: app.url, inFiles: outside_images_in_files, hosts: image_hosts }),
    refused,
  };
  const html = renderToString(<ViewerContext.Provider value={viewer}>{view}</ViewerContext.Provider>);
  const headers = { ...PAGE_HEADERS, "content-security-policy": contentSecurityPolicy(viewer.markdown.imageSources()) };
  return new Response(`<!doctype html>${html}`, { status, headers });
}

export function ownAddress({ url }: PageContext): string {
  if (!url.searchParams.has(RESULT_FIELD)) return url.pathname + url.search;
  const own = new URL(url);
  own.searchParams.delete(RESULT_FIELD);
  return own.pathname + own.search;
}

function describeUser({ db }: App, user: Account): Viewer["user"] {
  const isAdmin = user.isAdmin === 1;
  return {
    name: user.name,
    isAdmin,
    unread: countUnread(db, user),
    maintainsPools: !isAdmin && poolsManagedBy(db, user).length > 0,
  };
}

export function failurePage(context: PageContext, error: unknown): Response {
  const { status, message } = describeFailure(error, context.request);
  if (status === 401) return redirect(`/sign-in?${new URLSearchParams({ next: ownAddress(context) })}`);
  return respond(context, <ErrorPage status={status} message={message} />, status);
}
