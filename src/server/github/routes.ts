// The GitHub-shaped API at /api/v3: finding the endpoint, and answering as GitHub does.
import { unescape as percentDecode } from "node:querystring";
import { isObject, type Json, type JsonObject, mapValues } from "../../common/json.ts";
import { findRepository, type Repository } from "../../forge/repositories.ts";
import { showRepository } from "../../operations/repositories/repositories.ts";
import { readJson } from "../http/bodies.ts";
import { tokenActor } from "../http/credentials.ts";
import { describeFailure } from "../http/responses.ts";
import type { Exchange, Route } from "../http/route.ts";
import { ARTIFACT_ENDPOINTS } from "./artifacts.ts";
import { type Endpoints, type GitHubContext, GitHubRefusal, withoutNulls } from "./context.ts";
import { COMMENT_ENDPOINTS } from "./issues/comments.ts";
import { ISSUE_ENDPOINTS } from "./issues/issues.ts";
import { LABEL_ENDPOINTS } from "./issues/labels.ts";
import { CHECK_ENDPOINTS } from "./pulls/checks.ts";
import { PULL_ENDPOINTS } from "./pulls/pulls.ts";
import { REVIEW_ENDPOINTS } from "./pulls/reviews.ts";
import { STATUS_ENDPOINTS } from "./pulls/statuses.ts";
import { RELEASE_ENDPOINTS, UPLOAD_ASSET } from "./releases.ts";
import { COMMIT_ENDPOINTS } from "./repositories/commits.ts";
import { CONTENT_ENDPOINTS } from "./repositories/contents.ts";
import { REF_ENDPOINTS } from "./repositories/refs.ts";
import { RUN_ENDPOINTS } from "./runs.ts";

const PREFIX = "/api/v3";

// A commit's statuses, checks and pull requests come before the commit, whose name may hold slashes.
const ENDPOINTS: Endpoints = {
  ...CONTENT_ENDPOINTS,
  ...REF_ENDPOINTS,
  ...STATUS_ENDPOINTS,
  ...CHECK_ENDPOINTS,
  ...COMMENT_ENDPOINTS,
  ...ISSUE_ENDPOINTS,
  ...LABEL_ENDPOINTS,
  ...REVIEW_ENDPOINTS,
  ...PULL_ENDPOINTS,
  ...COMMIT_ENDPOINTS,
  ...RELEASE_ENDPOINTS,
  ...RUN_ENDPOINTS,
  ...ARTIFACT_ENDPOINTS,
};

const TABLE = Object.entries(ENDPOINTS).map(([key, answer]) => {
  const [method = "", tail = ""] = key.split(" ");
  const template = `/repos/{owner}/{repo}${tail.replace(/\/$/, "")}`;
  const source = template.replace(/\{(\w+)(\*?)\}/g, (_, name, spans) => `(?<${name}>${spans ? ".+?" : "[^/]+"})`);
  const pattern = new RegExp(`^${method} ${PREFIX}${source}/?$`);
  return { key, answer, pattern, name: `${method} ${template.replaceAll("*", "")}` };
});

const ENDPOINT_NAMES = TABLE.map(({ name }) => name);

export const GITHUB_ROUTES: Route[] = [PREFIX, `${PREFIX}/*`, "/api/graphql"].flatMap((path) => {
  const handle = (exchange: Exchange): Promise<Response> => serve(exchange).catch((error) => failure(exchange, error));
  return (["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] as const).map((method) => ({ method, path, handle }));
});

async function serve({ app, request, url }: Exchange): Promise<Response> {
  const wanted = `${request.method === "HEAD" ? "GET" : request.method} ${url.pathname}`;
  if (wanted.replace(/\/$/, "") === `GET ${PREFIX}`) return Response.json({ endpoints: ENDPOINT_NAMES });
  const endpoint = TABLE.find(({ pattern }) => pattern.test(wanted));
  if (!endpoint) throw noSuchEndpoint(wanted);

  const path = mapValues(endpoint.pattern.exec(wanted)?.groups ?? {}, (part) => percentDecode(part));
  const { owner = "", repo = "" } = path;
  const actor = tokenActor(app, request);
  const forward: GitHubContext["forward"] = (operation, input) =>
    operation.forward(app, actor, { ...input, owner, repo });
  await forward(showRepository);
  const repository = findRepository(app.db, owner, repo) as Repository;
  const body = endpoint.key === UPLOAD_ASSET ? {} : await bodyOf(request);

  const query = Object.fromEntries(url.searchParams);
  const reply = await endpoint.answer({ app, request, url, repository, path, query, body, call: forward, forward });
  if (reply === undefined) return new Response(null, { status: 204 });
  return reply instanceof Response ? reply : Response.json(reply);
}

async function bodyOf(request: Request): Promise<JsonObject> {
  const sent = (await readJson(request)) as Json;
  return isObject(sent) ? withoutNulls(sent) : { items: sent };
}

/** A bare "Not Found" would be blamed on the token. */
function noSuchEndpoint(wanted: string): GitHubRefusal {
  const missing = wanted.includes("/graphql") ? "GraphQL API" : `endpoint ${wanted}`;
  const message = `Not Found. This server is reviewos, and has no ${missing}. GET ${PREFIX} lists what it has.`;
  return new GitHubRefusal(404, message, { endpoints: ENDPOINT_NAMES });
}

function failure({ app, request }: Exchange, error: unknown): Response {
  const { status, message } = error instanceof GitHubRefusal ? error : describeFailure(error, request);
  const usual = status === 422 ? { errors: [{ code: "custom", message }] } : {};
  const details = error instanceof GitHubRefusal ? error.details : usual;
  const body = { message, ...details, documentation_url: app.url + PREFIX, status: String(status) };
  return Response.json(body, { status });
}
