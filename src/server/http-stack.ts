// The whole HTTP stack. Each door finds out who is calling, and words a refusal, in the way that its clients expect.
import { Elysia } from "elysia";
import { Refusal } from "../common/refusal.ts";
import { apiDoor, publicDocuments } from "./api/door.ts";
import { noticeLapse } from "./background/sweeps.ts";
import { gitDoor } from "./git/door.ts";
import { githubDoor } from "./github/door.ts";
import type { Serving } from "./http/context.ts";
import { RequestRates } from "./http/rates.ts";
import { errorResponse } from "./http/responses.ts";
import { mcpDoor } from "./mcp/door.ts";
import { pagesDoor } from "./pages/door.ts";
import { runnersDoor } from "./runners/door.ts";
import { toolkitDoor } from "./toolkit/door.ts";

export function createHttpStack(serving: Serving) {
  const { app, stopping } = serving;
  const rates = new RequestRates(app);
  return new Elysia()
    .onRequest(({ request, server }) => {
      if (stopping.aborted)
        return errorResponse(new Refusal("unavailable", "The server is stopping. Try again in a moment."), request);
      noticeLapse(app);
      return rates.check(request, server?.requestIP(request)?.address ?? "");
    })
    .use(publicDocuments(serving))
    .use(apiDoor(serving))
    .use(mcpDoor(serving))
    .use(githubDoor(serving))
    .use(runnersDoor(serving))
    .use(toolkitDoor(serving))
    .use(gitDoor(serving))
    .use(pagesDoor(serving));
}
