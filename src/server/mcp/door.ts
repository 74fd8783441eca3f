// No session is kept, so a revoked token stops working at the next call.
import type { AnyElysia } from "elysia";
import { door, UNPARSED } from "../http/context.ts";
import { tokenActor } from "../http/credentials.ts";
import { errorResponse } from "../http/responses.ts";

export function mcpDoor(): AnyElysia {
  return (
    door()
      .onError(({ error, request }) => errorResponse(error, request))
      // MCP's way of saying that the server sends nothing unasked.
      .get("/api/mcp", () => new Response(null, { status: 405, headers: { allow: "POST" } }))
      .resolve(({ app, request }) => ({ actor: tokenActor(app, request) }))
      .post(
        "/api/mcp",
        async ({ app, actor, request }) => (await import("./tools.ts")).answerMcp(app, actor, request),
        UNPARSED,
      )
  );
}
