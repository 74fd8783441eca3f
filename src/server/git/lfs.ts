// Git LFS's batch API and its basic transfers. Objects stream in both directions.

import * as v from "valibot";
import type { Actor } from "../../accounts/actor.ts";
import { Whole } from "../../common/fields.ts";
import { REFUSAL_STATUS, Refusal, refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { authorisedRepository } from "../../forge/access.ts";
import { lfsLimit, lfsObjectSize, openLfsObject, prepareLfsObject } from "../../forge/lfs.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import { requireWithin } from "../../store/blobs.ts";
import { readJson } from "../http/bodies.ts";
import { credentialOf } from "../http/credentials.ts";
import { rangeResponse } from "../http/ranges.ts";
import { describeFailure } from "../http/responses.ts";
import type { Exchange, Route } from "../http/route.ts";
import { gitActor } from "./http.ts";
import { LFS_TOKEN_PREFIX, lfsTokenActor } from "./lfs-token.ts";
import { ensurePushTarget, type PushAddress } from "./push.ts";

export type Direction = "download" | "upload";

const Oid = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/, "must be a SHA-256 in hex"));
const LfsObject = v.object({ oid: Oid, size: Whole });
type LfsObject = v.InferOutput<typeof LfsObject>;

const Batch = v.object({
  operation: v.picklist(["download", "upload"]),
  hash_algo: v.optional(v.literal("sha256")),
  objects: v.pipe(v.array(LfsObject), v.maxLength(1000)),
});

// A transfer gets the batch's credential under this name. The client would send an Authorization header of ours beside
// the one in its `http.extraHeader`, which actions/checkout sets, and nginx refuses a request that has two.
const TRANSFER_CREDENTIAL = "x-lfs-authorization";

const JSON_HEADERS = { "content-type": "application/vnd.git-lfs+json" };
const OBJECT_HEADERS = { "content-type": "application/octet-stream", "x-content-type-options": "nosniff" };

export function lfsEndpoint(app: App, repository: Repository): string {
  return `${app.url}/${repository.fullName}.git/info/lfs`;
}

export const LFS_ROUTES: Route[] = [
  lfsRoute("POST", "objects/batch", async (exchange) => {
    const { operation, objects } = validate(Batch, await readJson(exchange.request));
    // The large files of a first push come before its refs.
    if (operation === "upload") await ensurePushTarget(exchange.app, actorOf(exchange), addressOf(exchange));
    const repository = repositoryFor(exchange, operation);
    const plans = objects.map((object) => ({ ...object, ...plan(exchange, repository, operation, object) }));
    return Response.json({ transfer: "basic", objects: plans }, { headers: JSON_HEADERS });
  }),

  lfsRoute("GET", "objects/:oid", (exchange) => {
    const blob = openLfsObject(exchange.app, repositoryFor(exchange, "download"), exchange.params.oid ?? "");
    return rangeResponse(exchange.request, blob, OBJECT_HEADERS);
  }),

  lfsRoute("PUT", "objects/:oid", async (exchange) => {
    const { app, request, params } = exchange;
    const repository = repositoryFor(exchange, "upload");
    requireWithin(lfsLimit(app), Number(request.headers.get("content-length")));
    app.db.transaction(await prepareLfsObject(app, repository, validate(Oid, params.oid), request.body ?? []));
    return new Response();
  }),

  // A push asks this first, and takes a 501 to mean that there are no locks.
  lfsRoute("POST", "locks/verify", () => {
    return Response.json({ message: "This server does not lock files." }, { status: 501, headers: JSON_HEADERS });
  }),
];

/** An upload with no action is one that the repository has already. */
function plan({ app, request }: Exchange, repository: Repository, direction: Direction, object: LfsObject): object {
  const isHere = lfsObjectSize(app.db, repository, object.oid) !== undefined;
  if (direction === "upload" && isHere) return {};
  try {
    if (direction === "upload") requireWithin(lfsLimit(app), object.size);
    else if (!isHere) refuse("not_found", `${repository.fullName} does not have this object.`);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { error: { code: REFUSAL_STATUS[error.code], message: error.message } };
  }
  const authorization = request.headers.get("authorization");
  const href = `${lfsEndpoint(app, repository)}/objects/${object.oid}`;
  const header = authorization ? { [TRANSFER_CREDENTIAL]: authorization } : {};
  return { authenticated: true, actions: { [direction]: { href, header } } };
}

function repositoryFor(exchange: Exchange, direction: Direction): Repository {
  const { owner, name } = addressOf(exchange);
  const ability = direction === "upload" ? "repository:push" : "repository:read";
  return authorisedRepository(exchange.app.db, actorOf(exchange), owner, name, ability);
}

function addressOf({ params: { owner = "", repo = "" } }: Exchange): PushAddress {
  return { owner, name: repo.replace(/\.git$/i, "") };
}

function actorOf(exchange: Exchange): Actor {
  const credential = credentialOf(exchange.request);
  return credential?.startsWith(LFS_TOKEN_PREFIX) ? lfsTokenActor(exchange.app, credential) : gitActor(exchange);
}

function lfsRoute(method: Route["method"], tail: string, serve: Route["handle"]): Route {
  const handle = (exchange: Exchange): Promise<Response> => {
    const { headers } = exchange.request;
    const handedOut = headers.get(TRANSFER_CREDENTIAL);
    if (handedOut) headers.set("authorization", handedOut);
    return Promise.try(serve, exchange).catch((error) => refusalResponse(error, exchange.request));
  };
  return { method, path: `/:owner/:repo/info/lfs/${tail}`, handle };
}

/** Like git, the client sends its credentials only after a 401. */
function refusalResponse(error: unknown, request: Request): Response {
  const { status, message } = describeFailure(error, request);
  const headers = { ...JSON_HEADERS, "lfs-authenticate": 'Basic realm="reviewos"' };
  return Response.json({ message }, { status: status === 404 && !credentialOf(request) ? 401 : status, headers });
}
