// What the actions' toolkit calls. Each of its dialects has its own shape for a refusal, which ends up in a job's log.

import { type AnyElysia, Elysia } from "elysia";
import { validate } from "../../common/validate.ts";
import { IDENTITY_PATH, issueIdentity, jobForIdentityAccess } from "../../engine/attempts/identity.ts";
import { IdentityRequest } from "../../protocol/messages.ts";
import { door, UNPARSED } from "../http/context.ts";
import { credentialOf } from "../http/credentials.ts";
import { describeFailure, errorResponse } from "../http/responses.ts";
import { ARTIFACT_METHODS } from "./artifacts.ts";
import { signedBlobs } from "./blobs.ts";
import { CACHE_METHODS, CACHE_V1_ROUTES } from "./caches.ts";
import { runtimeJob, TOOLKIT } from "./credentials.ts";
import { LOOSE_FILE_ROUTES } from "./loose-files.ts";
import { twirpFailure } from "./twirp.ts";

export function toolkitDoor(): AnyElysia {
  return new Elysia().use(resultsService()).use(olderServices()).use(signedBlobs()).use(identityTokens());
}

function resultsService(): AnyElysia {
  const plugin = door()
    .onError(({ error, request }) => twirpFailure(error, request))
    // A client asks five times over for anything that is not JSON.
    .post(
      "/twirp/*",
      ({ url }) => Response.json({ code: "bad_route", msg: `There is no method ${url.pathname}.` }, { status: 404 }),
      UNPARSED,
    )
    .resolve(async ({ app, request }) => ({ job: await runtimeJob(app, request) }));
  for (const { name, answer } of [...CACHE_METHODS, ...ARTIFACT_METHODS]) {
    plugin.post(`/twirp/github.actions.results.api.v1.${name}`, (context) => answer(context, context.job), UNPARSED);
  }
  return plugin;
}

function olderServices(): AnyElysia {
  const plugin = door()
    .onError(({ error, request }) => {
      const { status, message } = describeFailure(error, request);
      // Clients retry a 413.
      return Response.json({ message }, { status: status === 413 ? 400 : status });
    })
    .resolve(async ({ app, request }) => ({ job: await runtimeJob(app, request) }));
  const underToolkit = [...CACHE_V1_ROUTES, ...LOOSE_FILE_ROUTES].map((route) => ({
    ...route,
    path: TOOLKIT + route.path,
  }));
  // A client that is not handed ACTIONS_CACHE_URL, as sccache is not, looks for v1 under ACTIONS_RESULTS_URL.
  for (const { method, path, answer } of [...underToolkit, ...CACHE_V1_ROUTES]) {
    plugin.route(method, path, (context) => answer(context, context.job), UNPARSED);
  }
  return plugin;
}

/** What `core.getIDToken` calls. */
function identityTokens(): AnyElysia {
  return door()
    .onError(({ error, request }) => errorResponse(error, request))
    .resolve(({ app, request }) => ({ job: jobForIdentityAccess(app, credentialOf(request) ?? "") }))
    .get(IDENTITY_PATH, async ({ app, job, query }) => {
      const value = await issueIdentity(app, job, validate(IdentityRequest, query).audience);
      return Response.json({ value }, { headers: { "cache-control": "no-store" } });
    });
}
