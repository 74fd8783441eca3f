import { allDoors } from "../../src/server/http-stack.ts";

/** What Elysia has mounted, less the routes that only say that there is no such route. GraphQL has a walk of its own. */
export const ROUTES = allDoors()
  .routes.map(({ method, path }) => ({ method, path }))
  .filter(({ path }) => !["/*", "/api/*", "/api/v3/*", "/api/graphql"].includes(path));
