// Git's smart HTTP protocol. Packs stream in both directions.

import type { AnyElysia } from "elysia";
import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { attemptFor, requireLease } from "../../engine/claims/leases.ts";
import { authorisedRepository } from "../../forge/access.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { advertiseRefs, answer, type Service } from "../../git/transport.ts";
import type { App } from "../../store/app.ts";
import { readFetchRequest } from "../http/bodies.ts";
import { arrivalOf, door, type HttpContext, UNPARSED } from "../http/context.ts";
import { credentialOf, tokenActor } from "../http/credentials.ts";
import { describeFailure } from "../http/responses.ts";
import { greetPush, type PushAddress, receivePush } from "./push.ts";

type GitContext = { app: App; actor: Actor; address: PushAddress };

export function smartHttp(): AnyElysia {
  return door()
    .onError(({ error, request }) => refusalResponse(arrivalOf(request).app, error, request))
    .resolve(({ app, request, params }) => ({
      actor: gitActor(app, request),
      address: addressOf(params),
      protocol: protocolOf(request),
    }))
    .get("/:owner/:repo/info/refs", async (context) => {
      const { app, actor, address, query, protocol } = context;
      const service = serviceOf(query.service);
      const greeting = (directory: string) => advertiseRefs(directory, { service, protocol });
      const refs = await (service === "receive-pack"
        ? greetPush(app, actor, address, greeting)
        : greeting(readable(context)));
      return gitReply(refs, `${service}-advertisement`);
    })
    .post("/:owner/:repo/git-upload-pack", (context) => answerFetch(readable(context), context.request), UNPARSED)
    .post(
      "/:owner/:repo/git-receive-pack",
      async ({ app, request, actor, address, protocol }) => {
        // nginx stops passing a request on once its reply has begun, so the reply waits until all of the push is here.
        const { promise: mayReply, resolve } = Promise.withResolvers<void>();
        const output = await receivePush(app, actor, address, onEnd(bodyOf(request), resolve), protocol);
        const result = onEnd(output, resolve, Number.POSITIVE_INFINITY);
        await mayReply;
        return gitReply(result, "receive-pack-result");
      },
      UNPARSED,
    );
}

export function addressOf({ owner = "", repo = "" }: HttpContext["params"]): PushAddress {
  return { owner, name: repo.replace(/\.git$/i, "") };
}

export function protocolOf(request: Request): string {
  return request.headers.get("git-protocol") ?? "";
}

export async function answerFetch(directory: string, request: Request): Promise<Response> {
  const input = await readFetchRequest(request);
  const options = { service: "upload-pack", protocol: protocolOf(request), input, signal: request.signal } as const;
  return gitReply(answer(directory, options), "upload-pack-result");
}

/** The repository's folder, if the caller may fetch from it. */
function readable({ app, actor, address }: GitContext): string {
  return gitDirectory(app, authorisedRepository(app.db, actor, address.owner, address.name, "repository:read"));
}

/** Calls back when the stream ends or fails. Up to `readAhead` pieces of it are taken before anything asks for them. */
function onEnd(stream: ReadableStream<Uint8Array>, callback: () => void, readAhead = 0): ReadableStream<Uint8Array> {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({}, {}, { highWaterMark: readAhead });
  stream.pipeTo(writable).then(callback, callback);
  return readable;
}

function serviceOf(name: string | undefined): Service {
  if (name === "git-upload-pack") return "upload-pack";
  if (name === "git-receive-pack") return "receive-pack";
  return refuse("forbidden", "Only git's smart HTTP protocol is served.");
}

/** An attempt's credential may read its own repository, which is how a runner checks out. */
export function gitActor(app: App, request: Request): Actor {
  const credential = credentialOf(request);
  if (!credential?.startsWith("rva_")) return tokenActor(app, request);
  const { id, repositoryId } = requireLease(attemptFor(app, credential));
  return { kind: "job", jobId: id, token: { id: 0, repositoryId, scopes: { contents: "read" } } };
}

/** Git prints a plain-text body, and sends its credentials only after a 401. */
function refusalResponse(app: App, error: unknown, request: Request): Response {
  const { status, message } = describeFailure(error, request);
  if (status !== 401 && (status !== 404 || credentialOf(request))) return new Response(`${message}\n`, { status });
  const advice = `The password is a token. Create one at ${app.url}/settings/tokens.`;
  const headers = { "www-authenticate": 'Basic realm="reviewos"' };
  return new Response(credentialOf(request) ? `${message}\n${advice}\n` : `${advice}\n`, { status: 401, headers });
}

function bodyOf(request: Request): ReadableStream<Uint8Array> {
  const body = request.body ?? refuse("invalid", "The request has no body.");
  return request.headers.get("content-encoding") === "gzip" ? body.pipeThrough(new DecompressionStream("gzip")) : body;
}

export function gitReply(body: Buffer<ArrayBuffer> | ReadableStream, type: string): Response {
  return new Response(body, { headers: { "content-type": `application/x-git-${type}`, "cache-control": "no-cache" } });
}
