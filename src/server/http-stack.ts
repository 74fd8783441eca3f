// The whole HTTP stack. Each door finds out who is calling, and words a refusal, in the way that its clients expect.

import { type AnyElysia, Elysia } from "elysia";
import { Refusal } from "../common/refusal.ts";
import { apiDoor, publicDocuments } from "./api/door.ts";
import { noticeLapse } from "./background/sweeps.ts";
import { gitDoor } from "./git/door.ts";
import { githubDoor } from "./github/door.ts";
import { graphqlDoor } from "./graphql/door.ts";
import { noteArrival, type Serving } from "./http/context.ts";
import { measured } from "./http/measuring.ts";
import { RequestRates } from "./http/rates.ts";
import { errorResponse } from "./http/responses.ts";
import { mcpDoor } from "./mcp/door.ts";
import { pagesDoor } from "./pages/door.ts";
import { runnersDoor } from "./runners/door.ts";
import { toolkitDoor } from "./toolkit/door.ts";

let doors: AnyElysia | undefined;

/** They belong to no one server, so a process builds their routes and compiles each of them once. */
export function allDoors(): AnyElysia {
  doors ??= new Elysia()
    .use(publicDocuments())
    .use(apiDoor())
    .use(mcpDoor())
    .use(githubDoor())
    .use(graphqlDoor())
    .use(runnersDoor())
    .use(toolkitDoor())
    .use(gitDoor())
    .use(pagesDoor());
  return doors;
}

export function createHttpStack(serving: Serving): (request: Request, peer: string) => Response | Promise<Response> {
  const { app, stopping } = serving;
  const rates = new RequestRates(app);
  const { fetch: route } = allDoors();
  return (request, peer) => {
    if (stopping.aborted)
      return errorResponse(new Refusal("unavailable", "The server is stopping. Try again in a moment."), request);
    noticeLapse(app);
    noteArrival(request, { ...serving, peer, requestsSent: () => rates.sentBy(request, peer) });
    return measured(app, request, () => rates.check(request, peer) ?? route(request));
  };
}
