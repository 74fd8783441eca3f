// The mirrors of actions, for any git client and for other instances. Nothing can be pushed to them.

import type { AnyElysia } from "elysia";
import { isMirrored, mirrorAt } from "../../actions/mirrors.ts";
import { refuse } from "../../common/refusal.ts";
import { advertiseRefs } from "../../git/transport.ts";
import { door, type HttpContext, UNPARSED } from "../http/context.ts";
import { tokenActor } from "../http/credentials.ts";
import { describeFailure } from "../http/responses.ts";
import { answerFetch, gitReply, protocolOf } from "./http.ts";

const MIRROR = "/actions/:host/:owner/:name";

export function actionMirrors(): AnyElysia {
  return door()
    .onError(({ error, request }) => {
      const { status, message } = describeFailure(error, request);
      const challenge = status === 401 ? { "www-authenticate": 'Basic realm="reviewos"' } : undefined;
      return new Response(`${message}\n`, { status, headers: challenge });
    })
    .resolve((context) => ({ directory: readableMirror(context) }))
    .get(`${MIRROR}/info/refs`, async ({ request, query, directory }) => {
      if (query.service !== "git-upload-pack") refuseWriting();
      const refs = await advertiseRefs(directory, { service: "upload-pack", protocol: protocolOf(request) });
      return gitReply(refs, "upload-pack-advertisement");
    })
    .post(`${MIRROR}/git-upload-pack`, ({ request, directory }) => answerFetch(directory, request), UNPARSED)
    .post(`${MIRROR}/git-receive-pack`, refuseWriting, UNPARSED);
}

function refuseWriting(): never {
  return refuse("forbidden", "A mirror of an action can only be fetched.");
}

function readableMirror({ app, request, params: { host = "", owner, name = "" } }: HttpContext): string {
  const mirror = mirrorAt(app, host, `${owner}/${name.replace(/\.git$/i, "")}`);
  // What took a password to fetch is not public code.
  const isPublic = app.settings.actions_mirrors_public && !/^https?:\/\/[^/]*@/i.test(mirror.url ?? "");
  if (!isPublic && tokenActor(app, request).kind === "anonymous") refuse("unauthenticated", "The password is a token.");
  return isMirrored(app.db, mirror) ? mirror.directory : refuse("not_found", `There is no mirror of ${mirror.name}.`);
}
