// MCP, the descriptions of the API and of workflow files, and owners' templates.
import { ApiReferencePage } from "../../../views/api/reference.tsx";
import { workflowJsonSchema } from "../../workflow/schema/json-schema.ts";
import { page } from "../pages/page.tsx";
import { TEMPLATE_PAGES } from "../pages/workflows/templates.tsx";
import type { BackgroundWork } from "./background-work.ts";

export const CLIENTS: BackgroundWork = {
  routes: [
    ...TEMPLATE_PAGES,
    {
      method: "GET",
      path: "/api/openapi.json",
      handle: async ({ app }) => Response.json((await import("../api/openapi.ts")).describeApi(app.url)),
    },
    ...page({
      path: "/api/docs",
      async render({ app, query }) {
        const { DESCRIBED } = await import("../api/openapi.ts");
        return <ApiReferencePage url={app.url} entries={DESCRIBED} q={query.q?.trim() ?? ""} />;
      },
    }),
    { method: "GET", path: "/api/workflow.schema.json", handle: () => Response.json(workflowJsonSchema()) },
    {
      method: "POST",
      path: "/api/mcp",
      handle: async (exchange) => (await import("../mcp/tools.ts")).answerMcp(exchange),
    },
    // MCP's way of saying that the server sends nothing unasked.
    { method: "GET", path: "/api/mcp", handle: () => new Response(null, { status: 405, headers: { allow: "POST" } }) },
  ],
};
