// The mirrors of actions, for any git client and for other instances. Nothing can be pushed to them.

import { isMirrored, mirrorAt } from "../../actions/mirrors.ts";
import { refuse } from "../../common/refusal.ts";
import { advertiseRefs, answer } from "../../git/transport.ts";
import { readFetchRequest } from "../http/bodies.ts";
import { tokenActor } from "../http/credentials.ts";
import { describeFailure } from "../http/responses.ts";
import type { Exchange, Route } from "../http/route.ts";
import { gitReply } from "./http.ts";

const service = "upload-pack";

export const MIRROR_ROUTES: Route[] = [
  mirrorRoute("GET", "info/refs", async ({ url }, directory, protocol) => {
    if (url.searchParams.get("service") !== `git-${service}`) refuseWriting();
    return gitReply(await advertiseRefs(directory, { service, protocol }), `${service}-advertisement`);
  }),

  mirrorRoute("POST", `git-${service}`, async ({ request }, directory, protocol) => {
    const input = await readFetchRequest(request);
    return gitReply(answer(directory, { service, protocol, input, signal: request.signal }), `${service}-result`);
  }),

  mirrorRoute("POST", "git-receive-pack", refuseWriting),
];

function refuseWriting(): never {
  return refuse("forbidden", "A mirror of an action can only be fetched.");
}

function mirrorRoute(
  method: Route["method"],
  tail: string,
  serve: (exchange: Exchange, directory: string, protocol: string) => Promise<Response>,
): Route {
  const handle = async (exchange: Exchange): Promise<Response> => {
    try {
      return await serve(exchange, readableMirror(exchange), exchange.request.headers.get("git-protocol") ?? "");
    } catch (error) {
      const { status, message } = describeFailure(error, exchange.request);
      const challenge = status === 401 ? { "www-authenticate": 'Basic realm="reviewos"' } : undefined;
      return new Response(`${message}\n`, { status, headers: challenge });
    }
  };
  return { method, path: `/actions/:host/:owner/:name/${tail}`, handle };
}

function readableMirror({ app, request, params: { host = "", owner, name = "" } }: Exchange): string {
  const mirror = mirrorAt(app, host, `${owner}/${name.replace(/\.git$/i, "")}`);
  // What took a password to fetch is not public code.
  const isPublic = app.settings.actions_mirrors_public && !/^https?:\/\/[^/]*@/i.test(mirror.url ?? "");
  if (!isPublic && tokenActor(app, request).kind === "anonymous") refuse("unauthenticated", "The password is a token.");
  return isMirrored(app.db, mirror) ? mirror.directory : refuse("not_found", `There is no mirror of ${mirror.name}.`);
}
