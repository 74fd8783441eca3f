// Git LFS's batch API and its basic transfers. Objects stream in both directions.

import type { AnyElysia } from "elysia";
import * as v from "valibot";
import type { Actor } from "../../accounts/actor.ts";
import { Whole } from "../../common/fields.ts";
import { REFUSAL_STATUS, Refusal, refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { authorisedRepository } from "../../forge/access.ts";
import { lfsLimit, lfsObjectSize, openLfsObject, prepareLfsObject } from "../../forge/lfs.ts";
import { requireQuota } from "../../forge/quota.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import { requireWithin } from "../../store/blobs.ts";
import { readJson } from "../http/bodies.ts";
import { door, type HttpContext, UNPARSED } from "../http/context.ts";
import { credentialOf } from "../http/credentials.ts";
import { rangeResponse } from "../http/ranges.ts";
import { describeFailure } from "../http/responses.ts";
import { addressOf, gitActor } from "./http.ts";
import { LFS_TOKEN_PREFIX, lfsTokenActor } from "./lfs-token.ts";
import { ensurePushTarget } from "./push.ts";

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

const NO_LOCKS = { message: "This server does not lock files." };

const JSON_HEADERS = { "content-type": "application/vnd.git-lfs+json" };
const OBJECT_HEADERS = { "content-type": "application/octet-stream", "x-content-type-options": "nosniff" };

export function lfsEndpoint(app: App, repository: Repository): string {
  return `${app.url}/${repository.fullName}.git/info/lfs`;
}

type LfsContext = HttpContext & { actor: Actor };

const LFS = "/:owner/:repo/info/lfs";

export function largeFiles(): AnyElysia {
  return (
    door()
      .onError(({ error, request }) => refusalResponse(error, request))
      // A push asks this first, and takes a 501 to mean that there are no locks.
      .post(`${LFS}/locks/verify`, () => Response.json(NO_LOCKS, { status: 501, headers: JSON_HEADERS }), UNPARSED)
      .resolve(({ app, request }) => ({ actor: lfsActor(app, request) }))
      .post(`${LFS}/objects/batch`, (context) => answerBatch(context), UNPARSED)
      .get(`${LFS}/objects/:oid`, (context) => {
        const blob = openLfsObject(context.app, repositoryFor(context, "download"), context.params.oid);
        return rangeResponse(context.request, blob, OBJECT_HEADERS);
      })
      .put(`${LFS}/objects/:oid`, (context) => receiveObject(context), UNPARSED)
  );
}

async function answerBatch(context: LfsContext): Promise<Response> {
  const { app, actor, request, params } = context;
  const { operation, objects } = validate(Batch, await readJson(request));
  // The large files of a first push come before its refs.
  if (operation === "upload") await ensurePushTarget(app, actor, addressOf(params));
  const repository = repositoryFor(context, operation);
  const missing = objects.filter(
    ({ oid }) => operation === "upload" && lfsObjectSize(app.db, repository, oid) === undefined,
  );
  const storable = missing.map(({ size }) => size).filter((size) => size <= lfsLimit(app).bytes);
  if (storable.length > 0)
    await requireQuota(
      { app, repository },
      storable.reduce((sum, size) => sum + size),
    );
  const plans = objects.map((object) => ({ ...object, ...plan(context, repository, operation, object) }));
  return Response.json({ transfer: "basic", objects: plans }, { headers: JSON_HEADERS });
}

async function receiveObject(context: LfsContext): Promise<Response> {
  const { app, request, params } = context;
  const repository = repositoryFor(context, "upload");
  requireWithin(lfsLimit(app), Number(request.headers.get("content-length")));
  app.db.transaction(await prepareLfsObject(app, repository, validate(Oid, params.oid), request.body ?? []));
  return new Response();
}

/** An upload with no action is one that the repository has already. */
function plan({ app, request }: HttpContext, repository: Repository, direction: Direction, object: LfsObject): object {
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

function repositoryFor({ app, actor, params }: LfsContext, direction: Direction): Repository {
  const { owner, name } = addressOf(params);
  const ability = direction === "upload" ? "repository:push" : "repository:read";
  return authorisedRepository(app.db, actor, owner, name, ability);
}

function lfsActor(app: App, request: Request): Actor {
  const handedOut = request.headers.get(TRANSFER_CREDENTIAL);
  if (handedOut) request.headers.set("authorization", handedOut);
  const credential = credentialOf(request);
  return credential?.startsWith(LFS_TOKEN_PREFIX) ? lfsTokenActor(app, credential) : gitActor(app, request);
}

/** Like git, the client sends its credentials only after a 401. */
function refusalResponse(error: unknown, request: Request): Response {
  const { status, message } = describeFailure(error, request);
  const headers = { ...JSON_HEADERS, "lfs-authenticate": 'Basic realm="reviewos"' };
  return Response.json({ message }, { status: status === 404 && !credentialOf(request) ? 401 : status, headers });
}
