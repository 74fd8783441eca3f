import { SECTIONS } from "../../src/server/sections.ts";

/** Every route that Elysia has mounted, with the section that it is in. */
export const MOUNTED = [];
for (const section of SECTIONS) {
  const { routes } = await section.load();
  MOUNTED.push(...routes.map(({ method, path }) => ({ method, path, section })));
}

/** Less the routes that only say that there is no such route. GraphQL has a walk of its own. */
export const ROUTES = MOUNTED.map(({ method, path }) => ({ method, path })).filter(
  ({ path }) => !["/*", "/api/v3/*", "/api/graphql"].includes(path),
);
