// Our own API: a route for each operation, called as whoever the request's token names.
import type { AnyElysia } from "elysia";
import { drawAvatar } from "../../../views/accounts/avatar-image.ts";
import { ASSETS } from "../../../views/assets.ts";
import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { OPERATIONS } from "../../operations/all.ts";
import { Download } from "../../operations/files.ts";
import type { Operation } from "../../operations/operation.ts";
import { workflowJsonSchema } from "../../workflow/schema/json-schema.ts";
import { readJson, uploadOf } from "../http/bodies.ts";
import { compressed } from "../http/compression.ts";
import { door, type HttpContext, METHODS, UNPARSED } from "../http/context.ts";
import { tokenActor } from "../http/credentials.ts";
import { cachedResponse, errorResponse } from "../http/responses.ts";
import { KEY_DOCUMENTS } from "./key-documents.ts";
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
  // Without these, a misspelt route would be taken for a page of a repository whose owner is "api".
  for (const method of METHODS) {
    api.route(
      method,
      "/api/*",
      ({ url }) => refuse("not_found", `There is no route ${method} ${url.pathname}. /api/docs lists them.`),
      UNPARSED,
    );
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

const KEPT_FOR_EVER = { "cache-control": "public, max-age=31536000, immutable" };

/** What is the same for everybody, whatever token comes with the request. */
export function publicDocuments(): AnyElysia {
  const documents = door()
    .onError(({ error, request }) => errorResponse(error, request))
    .get("/healthz", () => new Response("ok\n"))
    .get("/api/openapi.json", async ({ app }) => Response.json((await import("./openapi.ts")).describeApi(app.url)))
    .get("/api/workflow.schema.json", () => Response.json(workflowJsonSchema()));
  for (const [path, write] of Object.entries(KEY_DOCUMENTS)) {
    documents.get(path, ({ app }) => Response.json(write(app), { headers: { "cache-control": "no-cache" } }));
  }
  for (const { path, type, text } of Object.values(ASSETS)) {
    const headers = { "content-type": type, ...KEPT_FOR_EVER };
    documents.get(path, async ({ request }) => compressed(request, new Response(await text(), { headers })));
  }
  // Any name has one, so this tells nobody which accounts there are.
  documents.get("/assets/avatars/:file", ({ params: { file = "" } }) => {
    const headers = { "content-type": "image/png", ...KEPT_FOR_EVER };
    return new Response(drawAvatar(file.replace(/\.png$/, "")), { headers });
  });
  return documents;
}
