// From a view to the response that a browser gets.

import type { VNode } from "preact";
import { renderToStringAsync } from "preact-render-to-string";
import { ErrorPage } from "../../../views/components/error-page.tsx";
import { MarkdownAllowance } from "../../../views/markdown/allowance.ts";
import { type Viewer, ViewerContext } from "../../../views/viewer.ts";
import type { Account } from "../../accounts/accounts.ts";
import { csrfToken } from "../../accounts/sessions.ts";
import { Pacer } from "../../common/pacing.ts";
import { poolsManagedBy } from "../../fleet/pools.ts";
import { countUnread } from "../../notifications/inbox.ts";
import type { App } from "../../store/app.ts";
import { describeFailure, redirect } from "../http/responses.ts";
import type { PageContext, RepositoryPageContext } from "./context.ts";

/** In an address, it names the page that a form has answered with. */
export const RESULT_FIELD = "_result";
/** In an address, it names a form that has waited while its sender signed in. */
export const UNSENT_FIELD = "_unsent";

const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
};

function contentSecurityPolicy({ markdown, showsTerminal }: Viewer): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    showsTerminal ? "style-src 'self' 'unsafe-inline'" : "style-src 'self'",
    ["img-src 'self' data:", ...markdown.imageSources()].join(" "),
    "connect-src 'self'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "base-uri 'none'",
  ].join("; ");
}

export async function respond(
  context: PageContext,
  view: VNode | Response,
  status = 200,
  { refused, done }: Pick<Viewer, "refused" | "done"> = {},
): Promise<Response> {
  if (view instanceof Response) return view;
  const { app, actor, session } = context;
  const { outside_images_in_files, image_hosts } = app.settings;
  const newViewer = (): Viewer => ({
    user: actor.kind === "user" ? describeUser(app, actor.user) : undefined,
    csrf: session && csrfToken(app, session),
    // What is hidden and what does not exist have to give the very same page.
    pageId:
      session && actor.kind === "user" && (status < 400 || refused)
        ? `${actor.user.id}:${crypto.randomUUID()}`
        : undefined,
    address: ownAddress(context),
    isAnswerToForm: context.request.method === "POST",
    now: app.now(),
    markdown: new MarkdownAllowance({ origin: app.url, inFiles: outside_images_in_files, hosts: image_hosts }),
    pacer: new Pacer(),
    repositoryPath: (context as Partial<RepositoryPageContext>).header?.path,
    refused,
    done,
  });
  const draw = async (viewer: Viewer): Promise<string> => {
    return renderToStringAsync(<ViewerContext.Provider value={viewer}>{view}</ViewerContext.Provider>);
  };
  // Where an error goes depends on the controls that its form turns out to have, which a first drawing finds.
  if (refused) await draw(newViewer());
  const viewer = newViewer();
  const html = await draw(viewer);
  // A form answers with a page only to show something once.
  const isSecret = viewer.showsCredential || (done && !done.notice);
  const headers = {
    ...PAGE_HEADERS,
    "cache-control": isSecret ? "no-store" : "private, no-cache",
    "content-security-policy": contentSecurityPolicy(viewer),
  };
  return new Response(`<!doctype html>${html}`, { status, headers });
}

export function ownAddress({ url }: PageContext): string {
  const passing = [RESULT_FIELD, UNSENT_FIELD].filter((name) => url.searchParams.has(name));
  if (passing.length === 0) return url.pathname + url.search;
  const own = new URL(url);
  for (const name of passing) own.searchParams.delete(name);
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

export async function failurePage(context: PageContext, error: unknown): Promise<Response> {
  const { status, message } = describeFailure(error, context.request);
  if (status === 401) return redirect(`/sign-in?${new URLSearchParams({ next: ownAddress(context) })}`);
  return respond(context, <ErrorPage status={status} message={message} />, status);
}
