// The GitHub-shaped API at /api/v3: finding the endpoint, and answering as GitHub does.

import { unescape as percentDecode } from "node:querystring";
import type { AnyElysia } from "elysia";
import type { Actor } from "../../accounts/actor.ts";
import { isObject, type Json, type JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { oneOf } from "../../common/words.ts";
import { authorisedRepository } from "../../forge/access.ts";
import type { Repository } from "../../forge/repositories.ts";
import { githubRoot } from "../../github/meta.ts";
import { queryRepositoryById } from "../../operations/repositories/queries.ts";
import { readJson } from "../http/bodies.ts";
import { arrivalOf, door, type HttpContext, METHODS, UNPARSED } from "../http/context.ts";
import { tokenActor } from "../http/credentials.ts";
import { isFormerAddress, movedHeaders, withNames } from "../http/moved.ts";
import { type GitHubContext, GitHubRefusal, type TopLevelContext, type Unsupported, withoutNulls } from "./context.ts";
import { DOWNLOADS, serveDownload } from "./downloads.ts";
import { CATALOGUE, ENDPOINTS } from "./endpoints.ts";
import { withEntityTag } from "./entity-tags.ts";
import { failure } from "./failure.ts";
import { UPLOAD_ASSET } from "./releases.ts";
import { withServerHeaders } from "./server-headers.ts";

const PREFIX = "/api/v3";

// Room for a file that is sent as base64, or for a check run's 50 annotations of 64 KB.
const LARGEST_BODY_BYTES = 16 * MIB;

const TABLE = ENDPOINTS.map((endpoint) => {
  // At most one parameter may hold slashes. `suffix` is what follows it.
  const [, prefix = endpoint.template, wide, suffix = ""] = /^(.*)\{(\w+)\*\}(.*)$/.exec(endpoint.template) ?? [];
  return { ...endpoint, prefix, wide, suffix };
});

type Row = (typeof TABLE)[number];

export function githubDoor(): AnyElysia {
  const github = door().onError(({ error, request }) =>
    withServerHeaders(failure(arrivalOf(request).app, error, request)),
  );
  github.get(`${DOWNLOADS}/:key`, (context) => serveDownload(context));
  for (const method of METHODS) {
    github.route(method, `${PREFIX}/*`, (context) => serveUnrouted(context, method), UNPARSED);
  }

  const endpoints = github.resolve(({ app, request }) => ({ actor: tokenActor(app, request) }));
  // Clients ask for it with a final slash, which would otherwise be an endpoint that we lack.
  for (const path of [PREFIX, `${PREFIX}/`]) {
    endpoints.get(path, ({ app, actor }) => {
      return withServerHeaders(Response.json({ ...githubRoot(app.url), ...CATALOGUE }), actor);
    });
  }
  for (const row of TABLE) {
    const { method, prefix, wide, suffix } = row;
    const path = PREFIX + prefix.replace(/\{(\w+)\}/g, ":$1");
    if (suffix || !wide)
      endpoints.route(method, suffix ? `${path}:${wide}${suffix}` : path, (context) => serve(context, row), UNPARSED);
    else endpoints.route(method, `${path}*`, (context) => serveWide(context, row), UNPARSED);
  }
  return endpoints;
}

type DoorContext = HttpContext & { actor: Actor };

/** A route's `*` has to come last, so `commits/feature/login/status` arrives here as if it named a commit. */
function serveWide(context: DoorContext, bare: Row): Promise<Response> {
  const { "*": matched = "", ...params } = context.params;
  const rest = matched.replace(/\/$/, "");
  const isBeside = ({ method, prefix }: Row): boolean => method === bare.method && prefix === bare.prefix;
  const row = TABLE.find((each) => each.suffix && isBeside(each) && rest.endsWith(each.suffix)) ?? bare;
  const value = rest.slice(0, rest.length - row.suffix.length);
  return serve({ ...context, params: { ...params, [row.wide ?? ""]: value } }, row);
}

/** For one such as `PUT branches/release/v1/protection`, whose method has no route that ends in a `*`. */
async function serveUnrouted(context: HttpContext, method: string): Promise<Response> {
  const { app, request, url } = context;
  // GitHub serves all of a repository under its id too, and `gh variable set --env` goes that way.
  const [, id, rest] = /^\/api\/v3\/repositories\/(\d+)(\/.+)$/.exec(url.pathname) ?? [];
  if (id) {
    const { fullName } = await queryRepositoryById.call(app, tokenActor(app, request), { id });
    return new Response(null, {
      status: 307,
      headers: movedHeaders(`${PREFIX}/repos/${fullName}${rest}${url.search}`),
    });
  }
  for (const row of TABLE.filter((each) => each.suffix && each.method === method)) {
    const pattern = row.template.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)").replace(/\{(\w+)\*\}/, "(?<$1>.+)");
    const found = new RegExp(`^${PREFIX}${pattern}$`).exec(url.pathname)?.groups;
    if (!found) continue;
    const params = Object.fromEntries(Object.entries(found).map(([name, text]) => [name, percentDecode(text)]));
    return serve({ ...context, params, actor: tokenActor(app, request) }, row);
  }
  return noSuchEndpoint(`${method} ${url.pathname}`);
}

async function serve(context: DoorContext, row: Row): Promise<Response> {
  const reply = await answer(context, row).catch((error) =>
    failure(context.app, error, context.request, context.actor),
  );
  if (reply === undefined) return withServerHeaders(new Response(null, { status: 204 }), context.actor);
  const response = reply instanceof Response ? reply : Response.json(reply);
  return withServerHeaders(await withEntityTag(context.request, response), context.actor);
}

async function answer(context: DoorContext, row: Row): Promise<Response | Json | undefined> {
  const { app, actor, params } = context;
  if (row.isTopLevel) {
    const forward: GitHubContext["forward"] = (operation, input = {}) => operation.forward(app, actor, input);
    return row.answer({
      ...context,
      ...(await readSent(context, row)),
      call: forward as TopLevelContext["call"],
      forward,
    });
  }
  const { owner = "", repo = "" } = params;
  const repository = authorisedRepository(app.db, actor, owner, repo, "repository:see");
  // A client cannot send a streamed upload a second time.
  if (isFormerAddress(repository, owner, repo) && row.key !== UPLOAD_ASSET) return moved(context, repository);
  const forward: GitHubContext["forward"] = (operation, input) =>
    operation.forward(app, actor, { ...input, owner, repo });
  return row.answer({ ...context, ...(await readSent(context, row)), repository, call: forward, forward });
}

async function readSent(
  { actor, request, query }: DoorContext,
  row: Row,
): Promise<Pick<GitHubContext, "body" | "nulls">> {
  const sent = row.key === UPLOAD_ASSET ? {} : await bodyOf(request, actor);
  const body = withoutNulls(sent);
  requireSupported({ ...query, ...body }, row.answer.unsupported);
  return { body, nulls: Object.keys(sent).filter((name) => sent[name] === null) };
}

function requireSupported(sent: JsonObject, unsupported: Unsupported = {}): void {
  // In a query, `false` arrives as text.
  const textOf = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value));
  for (const [name, allowed] of Object.entries(unsupported)) {
    const value = sent[name] ?? "";
    if (["", ...allowed].map(textOf).includes(textOf(value))) continue;
    const choices = allowed.length > 0 ? `, or send ${oneOf(allowed.map(textOf))}` : "";
    refuse("invalid", `${name}: is not supported by this server. Leave it out${choices}.`);
  }
}

/** Only a 307 has a client repeat its method and body. A relative location keeps it on the host that has its token. */
function moved({ app, request, url }: DoorContext, { owner, name }: Repository): Response {
  const location = withNames(url, `${PREFIX}/repos`, [owner, name]);
  const body = { message: "Moved Permanently", url: app.url + location, documentation_url: app.url + PREFIX };
  const status = ["GET", "HEAD"].includes(request.method) ? 301 : 307;
  return Response.json(body, { status, headers: movedHeaders(location) });
}

async function bodyOf(request: Request, actor: Actor): Promise<JsonObject> {
  const sent = (await readJson(request, actor.kind === "anonymous" ? undefined : LARGEST_BODY_BYTES)) as Json;
  return isObject(sent) ? sent : { items: sent };
}

/** A bare "Not Found" would be blamed on the token. */
function noSuchEndpoint(wanted: string): never {
  const message = `Not Found. This server is reviewos, and has no endpoint ${wanted}. GET ${PREFIX} lists what it has.`;
  throw new GitHubRefusal(404, message, { endpoints: CATALOGUE.endpoints });
}
