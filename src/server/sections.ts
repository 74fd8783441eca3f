// Which doors answer which addresses. Each section is loaded by its first request, so that starting up, and a local run,
// do not pay for a thousand routes.
import { type AnyElysia, Elysia } from "elysia";
import { unknownRoutes } from "./api/unknown-routes.ts";

export type Section = { paths: RegExp; load: () => Promise<AnyElysia> };

export const SECTIONS: Section[] = [
  {
    paths: /^\/api\/runner\/(?!download\/?$)/,
    load: async () => withUnknownRoutes((await import("./runners/door.ts")).runnersDoor()),
  },
  {
    paths: /^\/(twirp|_apis|api\/toolkit|api\/identity-token)(\/|$)/,
    load: async () => withUnknownRoutes((await import("./toolkit/door.ts")).toolkitDoor()),
  },
  {
    paths: /^\/api\/(v3|downloads)(\/|$)/,
    load: async () => withUnknownRoutes((await import("./github/door.ts")).githubDoor()),
  },
  {
    paths: /^\/api\/(?!(docs|openapi\.json|workflow\.schema\.json)\/?$)/,
    async load() {
      const { apiDoor } = await import("./api/door.ts");
      const { mcpDoor } = await import("./mcp/door.ts");
      const { graphqlDoor } = await import("./graphql/door.ts");
      return withUnknownRoutes(new Elysia().use(apiDoor()).use(mcpDoor()).use(graphqlDoor()));
    },
  },
  {
    paths: /^/,
    async load() {
      const { publicDocuments } = await import("./api/public-documents.ts");
      const { gitDoor } = await import("./git/door.ts");
      const { pagesDoor } = await import("./pages/door.ts");
      return new Elysia().use(publicDocuments()).use(gitDoor()).use(pagesDoor());
    },
  },
];

function withUnknownRoutes(doors: AnyElysia): AnyElysia {
  return new Elysia().use(doors).use(unknownRoutes());
}

/** The first that matches. */
export function sectionOf(path: string): Section {
  return SECTIONS.find(({ paths }) => paths.test(path)) as Section;
}
