import type { VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { ErrorPage } from "../../../views/pages/error.tsx";
import { type RepositoryHeader, type Viewer, ViewerContext } from "../../../views/viewer.ts";
import type { Ability } from "../../accounts/abilities.ts";
import type { Account } from "../../accounts/accounts.ts";
import { csrfToken } from "../../accounts/sessions.ts";
import { REFUSAL_STATUS, Refusal, refuse } from "../../common/refusal.ts";
import { poolsManagedBy } from "../../fleet/pools.ts";
import { authorise, can } from "../../forge/access.ts";
import type { Repository } from "../../forge/repositories.ts";
import { countUnread } from "../../notify/inbox.ts";
import type { App } from "../../store/app.ts";
import type { Topic } from "../../store/signals.ts";
import { describeFailure, redirect } from "../http/responses.ts";
import type { Exchange, Route } from "../http/route.ts";
import { type FormHandler, fieldsOf, readForm } from "./forms.ts";
import { changeStream } from "./live.ts";
import { type Visit, visitOf } from "./visit.ts";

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

export type Page<PageVisit> = {
  path: string;
  render: (visit: PageVisit) => VNode | Response | Promise<VNode | Response>;
  /** By the name given to each `<Form>`. */
  forms?: Record<string, FormHandler<PageVisit>>;
  /** For a page whose forms take files. */
  largestFormBytes?: number;
  /** What the page follows, if it is shown as live. */
  topics?: (visit: PageVisit) => Topic[];
};

export function page(definition: Page<Visit>): Route[] {
  return routesFor(definition, (visit) => visit);
}

export type RepositoryVisit = Visit & {
  repository: Repository;
  header: RepositoryHeader;
  can: (ability: Ability) => boolean;
};

/** A page under `/:owner/:repo`. */
export function repositoryPage(definition: Page<RepositoryVisit> & { ability: Ability }): Route[] {
  return routesFor({ ...definition, path: `/:owner/:repo${definition.path}` }, (visit): RepositoryVisit => {
    const { app, actor, params } = visit;
    const repository = authorise(app.db, actor, params.owner ?? "", params.repo ?? "", definition.ability);
    const allows = (ability: Ability): boolean => can(app.db, actor, repository, ability);
    const { owner, name, fullName, isPrivate } = repository;
    const header = {
      owner,
      name,
      path: `/${fullName}`,
      isPrivate: isPrivate === 1,
      canAdminister: allows("repository:settings"),
    };
    return { ...visit, repository, header, can: allows };
  });
}

/** For a page that follows whatever happens in its repository. */
export function repositoryTopics({ repository }: RepositoryVisit): Topic[] {
  return [`repository:${repository.id}`];
}

function routesFor<PageVisit extends Visit>(definition: Page<PageVisit>, enter: (visit: Visit) => PageVisit): Route[] {
  const { path, render, topics, forms } = definition;
  const route = (method: Route["method"], serve: (visit: PageVisit) => Promise<Response>): Route => ({
    method,
    path,
    async handle(exchange) {
      // A misspelt API route can look like a repository's page.
      if (exchange.params.owner === "api") return notFound(exchange);
      const visit = visitOf(exchange, path);
      return Promise.try(() => serve(enter(visit))).catch((error) => failurePage(visit, error));
    },
  });

  const show = route("GET", async (visit) => {
    const isFollowing = visit.request.headers.get("accept") === "text/event-stream";
    if (topics && isFollowing) return changeStream(visit, topics(visit));
    return respond(visit, await render(visit));
  });
  return forms ? [show, route("POST", (visit) => submit(definition, visit))] : [show];
}

async function submit<PageVisit extends Visit>(definition: Page<PageVisit>, visit: PageVisit): Promise<Response> {
  const { forms = {}, render, largestFormBytes } = definition;
  const form = await readForm(visit, largestFormBytes);
  const name = String(form.get("_form"));
  const handler = Object.hasOwn(forms, name) ? forms[name] : undefined;
  if (!handler) refuse("invalid", "This page has no such form.");
  try {
    const next = (await handler(visit, fieldsOf(form))) ?? ownAddress(visit);
    return typeof next === "string" ? redirect(next) : respond(visit, next);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return respond(visit, await render(visit), REFUSAL_STATUS[error.code], { message: error.message, form });
  }
}

function respond(visit: Visit, view: VNode | Response, status = 200, refused?: Viewer["refused"]): Response {
  if (view instanceof Response) return view;
  const { app, actor, session } = visit;
  const viewer: Viewer = {
    user: actor.kind === "user" ? describeUser(app, actor.user) : undefined,
    csrf: session && csrfToken(app, session),
    address: ownAddress(visit),
    now: app.now(),
    refused,
  };
  const html = renderToString(<ViewerContext.Provider value={viewer}>{view}</ViewerContext.Provider>);
  return new Response(`<!doctype html>${html}`, { status, headers: PAGE_HEADERS });
}

function ownAddress({ url }: Visit): string {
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

function failurePage(visit: Visit, error: unknown): Response {
  const { status, message } = describeFailure(error, visit.request);
  if (status === 401) return redirect(`/sign-in?${new URLSearchParams({ next: ownAddress(visit) })}`);
  return respond(visit, <ErrorPage status={status} message={message} />, status);
}

export function notFound(exchange: Exchange): Response {
  const { request, url } = exchange;
  if (url.pathname.startsWith("/api/")) {
    refuse("not_found", `There is no route ${request.method} ${url.pathname}. /api/docs lists them.`);
  }
  return failurePage(visitOf(exchange), new Refusal("not_found", "There is no page at this address."));
}
