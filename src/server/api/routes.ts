import { OPERATIONS } from "../../operations/all.ts";
import { Download } from "../../operations/files.ts";
import type { Operation } from "../../operations/operation.ts";
import { readJson, uploadOf } from "../http/bodies.ts";
import { tokenActor } from "../http/credentials.ts";
import { cachedResponse } from "../http/responses.ts";
import type { Route } from "../http/route.ts";
import { fieldsOf, refuseMisspellings } from "./misspellings.ts";

function routeFor(operation: Operation): Route {
  const [method, path] = operation.route.split(" ") as ["GET" | "POST", string];
  const fields = fieldsOf(operation.input);
  return {
    method,
    path,
    async handle({ app, request, url }) {
      const actor = tokenActor(app, request);
      const limit = actor.kind === "anonymous" ? undefined : operation.largestBytes;
      const input = await inputOf(request, url, limit);
      refuseMisspellings(fields, input);
      const output = await operation.forward(app, actor, input);
      return output instanceof Download ? cachedResponse(request, output) : Response.json(output);
    },
  };
}

function inputOf(request: Request, url: URL, limit?: number): unknown {
  const query = Object.fromEntries(url.searchParams);
  if (request.method !== "POST") return query;
  const isFile = request.headers.get("content-type") === "application/octet-stream";
  return isFile ? { ...query, file: uploadOf(request) } : readJson(request, limit);
}

export const API_ROUTES: Route[] = [
  ...Object.values(OPERATIONS).flatMap((group) => Object.values(group).map(routeFor)),
  { method: "GET", path: "/healthz", handle: () => new Response("ok\n") },
];
