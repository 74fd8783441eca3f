import type { VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { ErrorPage } from "../../../views/components/error-page.tsx";
import { type RepositoryHeader, type Viewer, ViewerContext } from "../../../views/viewer.ts";
import type { RepositoryAbility } from "../../accounts/abilities.ts";
import type { Account } from "../../accounts/accounts.ts";
import { csrfToken } from "../../accounts/sessions.ts";
import { REFUSAL_STATUS, Refusal, refuse } from "../../common/refusal.ts";
import { poolsManagedBy } from "../../fleet/pools.ts";
import { authorisedRepository, can } from "../../forge/access.ts";
import type { Repository } from "../../forge/repositories.ts";
import { countUnread } from "../../notifications/inbox.ts";
import type { App } from "../../store/app.ts";
import type { Topic } from "../../store/signals.ts";
import { describeFailure, redirect } from "../http/responses.ts";
import type { Exchange, Route } from "../http/route.ts";
import { type PageContext, pageContextOf } from "./context.ts";
import { type FormHandler, fieldsOf, readForm } from "./forms.ts";
import { changeStream } from "./live.ts";

const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "base-uri 'none'",
  ].join("; "),
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "private, no-cache",
};

export type Page<Context> = {
  path: string;
  render: (context: Context) => VNode | Response | Promise<VNode | Response>;
  /** By the name given to each `<Form>`. */
  forms?: Record<string, FormHandler<Context>>;
  /** For a page whose forms take files. */
  largestFormBytes?: number;
  /** What the page follows, if it is shown as live. */
  topics?: (context: Context) => Topic[];
};

export function page(definition: Page<PageContext>): Route[] {
  return routesFor(definition, (context) => context);
}

export type RepositoryPageContext = PageContext & {
  repository: Repository;
  header: RepositoryHeader;
  can: (ability: RepositoryAbility) => boolean;
};

/** A page under `/:owner/:repo`. */
export function repositoryPage(definition: Page<RepositoryPageContext> & { ability: RepositoryAbility }): Route[] {
  return routesFor({ ...definition, path: `/:owner/:repo${definition.path}` }, (context): RepositoryPageContext => {
    const { app, actor, params } = context;
    const repository = authorisedRepository(app.db, actor, params.owner ?? "", params.repo ?? "", definition.ability);
    const allows = (ability: RepositoryAbility): boolean => can(app.db, actor, repository, ability);
    const { owner, name, fullName, isPrivate } = repository;
    const header = {
      owner,
      name,
      path: `/${fullName}`,
      isPrivate: isPrivate === 1,
      canAdminister: allows("repository:settings"),
    };
    return { ...context, repository, header, can: allows };
  });
}

/** For a page that follows whatever happens in its repository. */
export function repositoryTopics({ repository }: RepositoryPageContext): Topic[] {
  return [`repository:${repository.id}`];
}

function routesFor<Context extends PageContext>(
  definition: Page<Context>,
  enter: (context: PageContext) => Context,
): Route[] {
  const { path, render, topics, forms } = definition;
  const route = (method: Route["method"], serve: (context: Context) => Promise<Response>): Route => ({
    method,
    path,
    async handle(exchange) {
      // A misspelt API route can look like a repository's page.
      if (exchange.params.owner === "api") return notFound(exchange);
      const context = pageContextOf(exchange, path);
      return Promise.try(() => serve(enter(context))).catch((error) => failurePage(context, error));
    },
  });

  const show = route("GET", async (context) => {
    const isFollowing = context.request.headers.get("accept") === "text/event-stream";
    if (topics && isFollowing) return changeStream(context, topics(context));
    return respond(context, await render(context));
  });
  return forms ? [show, route("POST", (context) => submit(definition, context))] : [show];
}

async function submit<Context extends PageContext>(definition: Page<Context>, context: Context): Promise<Response> {
  const { forms = {}, render, largestFormBytes } = definition;
  const form = await readForm(context, largestFormBytes);
  const name = String(form.get("_form"));
  const handler = Object.hasOwn(forms, name) ? forms[name] : undefined;
  if (!handler) refuse("invalid", "This page has no such form.");
  try {
    const next = (await handler(context, fieldsOf(form))) ?? ownAddress(context);
    return typeof next === "string" ? redirect(next) : respond(context, next);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return respond(context, await render(context), REFUSAL_STATUS[error.code], { message: error.message, form });
  }
}

function respond(context: PageContext, view: VNode | Response, status = 200, refused?: Viewer["refused"]): Response {
  if (view instanceof Response) return view;
  const { app, actor, session } = context;
  const viewer: Viewer = {
    user: actor.kind === "user" ? describeUser(app, actor.user) : undefined,
    csrf: session && csrfToken(app, session),
    address: ownAddress(context),
    now: app.now(),
    refused,
  };
  const html = renderToString(<ViewerContext.Provider value={viewer}>{view}</ViewerContext.Provider>);
  return new Response(`<!doctype html>${html}`, { status, headers: PAGE_HEADERS });
}

function ownAddress({ url }: PageContext): string {
  return url.pathname + url.search;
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

function failurePage(context: PageContext, error: unknown): Response {
  const { status, message } = describeFailure(error, context.request);
  if (status === 401) return redirect(`/sign-in?${new URLSearchParams({ next: ownAddress(context) })}`);
  return respond(context, <ErrorPage status={status} message={message} />, status);
}

export function notFound(exchange: Exchange): Response {
  const { request, url } = exchange;
  if (url.pathname.startsWith("/api/")) {
    refuse("not_found", `There is no route ${request.method} ${url.pathname}. /api/docs lists them.`);
  }
  return failurePage(pageContextOf(exchange), new Refusal("not_found", "There is no page at this address."));
}
