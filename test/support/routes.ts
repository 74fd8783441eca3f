import { createHttpStack } from "../../src/server/http-stack.ts";

/** What Elysia has mounted, less the routes that only say that there is no such route. */
export const ROUTES = createHttpStack({})
  .routes.map(({ method, path }) => ({ method, path }))
  .filter(({ path }) => !["/*", "/api/*", "/api/v3/*", "/api/graphql"].includes(path));
