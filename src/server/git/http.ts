// Git's smart HTTP protocol. Packs stream in both directions.
import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { attemptFor, requireLease } from "../../engine/claims/leases.ts";
import { authorisedRepository } from "../../forge/access.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { advertiseRefs, answer, type Service } from "../../git/transport.ts";
import { readFetchRequest } from "../http/bodies.ts";
import { credentialOf, tokenActor } from "../http/credentials.ts";
import { describeFailure } from "../http/responses.ts";
import type { Exchange, Route } from "../http/route.ts";
import { greetPush, type PushAddress, receivePush } from "./push.ts";

type GitExchange = Exchange & { actor: Actor; address: PushAddress; service: Service; protocol: string };

export const GIT_ROUTES: Route[] = [
  gitRoute("GET", "info/refs", async (exchange) => {
    const { app, actor, address, service, protocol } = exchange;
    const greeting = (directory: string) => advertiseRefs(directory, { service, protocol });
    const refs = await (service === "receive-pack"
      ? greetPush(app, actor, address, greeting)
      : greeting(readable(exchange)));
    return gitReply(refs, `${service}-advertisement`);
  }),

  gitRoute("POST", "git-upload-pack", async (exchange) => {
    const { request, service, protocol } = exchange;
    const directory = readable(exchange);
    const input = await readFetchRequest(request);
    return gitReply(answer(directory, { service, protocol, input, signal: request.signal }), `${service}-result`);
  }),

  gitRoute("POST", "git-receive-pack", async ({ app, request, actor, address, service, protocol }) => {
    // nginx stops passing a request on once its reply has begun, so the reply waits until all of the push is here.
    const { promise: mayReply, resolve } = Promise.withResolvers<void>();
    const output = await receivePush(app, actor, address, onEnd(bodyOf(request), resolve), protocol);
    const result = onEnd(output, resolve, Number.POSITIVE_INFINITY);
    await mayReply;
    return gitReply(result, `${service}-result`);
  }),
];

/** The repository's folder, if the caller may fetch from it. */
function readable({ app, actor, address }: GitExchange): string {
  return gitDirectory(app, authorisedRepository(app.db, actor, address.owner, address.name, "repository:read"));
}

/** Calls back when the stream ends or fails. Up to `readAhead` pieces of it are taken before anything asks for them. */
function onEnd(stream: ReadableStream<Uint8Array>, callback: () => void, readAhead = 0): ReadableStream<Uint8Array> {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({}, {}, { highWaterMark: readAhead });
  stream.pipeTo(writable).then(callback, callback);
  return readable;
}

function gitRoute(
  method: Route["method"],
  tail: string,
  serve: (exchange: GitExchange) => Response | Promise<Response>,
): Route {
  const handle = async (exchange: Exchange): Promise<Response> => {
    const { request, url, params } = exchange;
    try {
      const service = serviceOf(method === "GET" ? url.searchParams.get("service") : tail);
      const actor = gitActor(exchange);
      const { owner = "", repo = "" } = params;
      const address = { owner, name: repo.replace(/\.git$/i, "") };
      const protocol = request.headers.get("git-protocol") ?? "";
      return await serve({ ...exchange, actor, address, service, protocol });
    } catch (error) {
      return refusalResponse(error, exchange);
    }
  };
  return { method, path: `/:owner/:repo/${tail}`, handle };
}

function serviceOf(name: string | null): Service {
  if (name === "git-upload-pack") return "upload-pack";
  if (name === "git-receive-pack") return "receive-pack";
  return refuse("forbidden", "Only git's smart HTTP protocol is served.");
}

/** An attempt's credential may read its own repository, which is how a runner checks out. */
export function gitActor({ app, request }: Exchange): Actor {
  const credential = credentialOf(request);
  if (!credential?.startsWith("rva_")) return tokenActor(app, request);
  const { id, repositoryId } = requireLease(attemptFor(app, credential));
  return { kind: "job", jobId: id, token: { id: 0, repositoryId, scopes: { contents: "read" } } };
}

/** Git prints a plain-text body, and sends its credentials only after a 401. */
function refusalResponse(error: unknown, { app, request }: Exchange): Response {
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
