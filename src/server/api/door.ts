// Our own API: a route for each operation, called as whoever the request's token names.
import type { AnyElysia } from "elysia";
import type { Actor } from "../../accounts/actor.ts";
import { OPERATIONS } from "../../operations/all.ts";
import { Download } from "../../operations/files.ts";
import type { Operation } from "../../operations/operation.ts";
import { readJson, uploadOf } from "../http/bodies.ts";
import { door, type HttpContext, UNPARSED } from "../http/context.ts";
import { tokenActor } from "../http/credentials.ts";
import { cachedResponse, errorResponse } from "../http/responses.ts";
import { fieldsOf, refuseMisspellings } from "./misspellings.ts";

type ApiContext = HttpContext & { actor: Actor };

export function apiDoor(): AnyElysia {
  const api = door()
    .onError(({ error, request }) => errorResponse(error, request))
    .resolve(({ app, request }) => ({ actor: tokenActor(app, request) }));
  for (const operation of Object.values(OPERATIONS).flatMap((group) => Object.values(group))) {
    const [method = "", path = ""] = operation.route.split(" ");
    api.route(method, path, (context) => answer(context, operation), UNPARSED);
  }
  return api;
}

async function answer(context: ApiContext, operation: Operation): Promise<Response> {
  const { app, actor, request } = context;
  const input = await inputOf(context, actor.kind === "anonymous" ? undefined : operation.largestBytes);
  refuseMisspellings(fieldsOf(operation.input), input);
  const output = await operation.forward(app, actor, input);
  return output instanceof Download ? cachedResponse(request, output) : Response.json(output);
}

function inputOf({ request, query }: ApiContext, limit?: number): unknown {
  if (request.method !== "POST") return query;
  const isFile = request.headers.get("content-type") === "application/octet-stream";
  return isFile ? { ...query, file: uploadOf(request) } : readJson(request, limit);
}
