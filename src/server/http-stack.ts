// The whole HTTP stack. Each door finds out who is calling, and words a refusal, in the way that its clients expect.

import { Refusal } from "../common/refusal.ts";
import { noticeLapse } from "./background/sweeps.ts";
import { noteArrival, type Serving } from "./http/context.ts";
import { measured } from "./http/measuring.ts";
import { RequestRates } from "./http/rates.ts";
import { errorResponse } from "./http/responses.ts";
import { type Section, sectionOf } from "./sections.ts";

type Router = (request: Request) => Response | Promise<Response>;

/** They belong to no one server, so a process builds their routes and compiles each of them once. */
const routers = new Map<Section, Promise<Router>>();

async function route(request: Request): Promise<Response> {
  const section = sectionOf(new URL(request.url).pathname);
  const router = await routers.getOrInsertComputed(section, async () => (await section.load()).fetch);
  return router(request);
}

export function createHttpStack(serving: Serving): (request: Request, peer: string) => Response | Promise<Response> {
  const { app, stopping } = serving;
  const rates = new RequestRates(app);
  return (request, peer) => {
    if (stopping.aborted)
      return errorResponse(new Refusal("unavailable", "The server is stopping. Try again in a moment."), request);
    noticeLapse(app);
    noteArrival(request, { ...serving, peer, requestsSent: () => rates.sentBy(request, peer) });
    return measured(app, request, () => rates.check(request, peer) ?? route(request));
  };
}
