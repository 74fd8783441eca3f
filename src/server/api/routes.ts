import { OPERATIONS } from "../../operations/all.ts";
import { Download, type Operation } from "../../operations/operation.ts";
import { readJson } from "../http/bodies.ts";
import { tokenActor } from "../http/credentials.ts";
import { downloadResponse } from "../http/responses.ts";
import type { Route } from "../http/route.ts";

function routeFor(operation: Operation): Route {
  const [method, path] = operation.route.split(" ") as ["GET" | "POST", string];
  return {
    method,
    path,
    async handle({ app, request, url }) {
      const actor = tokenActor(app, request);
      const input = method === "GET" ? Object.fromEntries(url.searchParams) : await readJson(request);
      const output = await operation.call(app, actor, input);
      return output instanceof Download ? downloadResponse(output) : Response.json(output);
    },
  };
}

export const API_ROUTES: Route[] = [
  ...Object.values(OPERATIONS).flatMap((group) => Object.values(group).map(routeFor)),
  {
    method: "GET",
    path: "/api/openapi.json",
    handle: async ({ app }) => Response.json((await import("./openapi.ts")).describeApi(app.url)),
  },
  { method: "GET", path: "/healthz", handle: () => new Response("ok\n") },
];
