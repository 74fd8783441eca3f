// GitHub's GraphQL API. The library and the schema are loaded by the first request, which keeps them out of start-up.

import type { AnyElysia } from "elysia";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { withServerHeaders } from "../github/server-headers.ts";
import { readJson } from "../http/bodies.ts";
import { arrivalOf, door, METHODS, UNPARSED } from "../http/context.ts";
import { tokenActor } from "../http/credentials.ts";
import { describeFailure } from "../http/responses.ts";

const PATH = "/api/graphql";

// The files of `createCommitOnBranch` come in the request.
const LARGEST_REQUEST_BYTES = 16 * MIB;

export function graphqlDoor(): AnyElysia {
  const graphql = door().onError(({ error, request }) => {
    const { status, message } = describeFailure(error, request);
    const documentation_url = `${arrivalOf(request).app.url}/api/v3`;
    return withServerHeaders(Response.json({ message, documentation_url, status: String(status) }, { status }));
  });
  for (const method of METHODS.filter((each) => each !== "POST")) {
    graphql.route(method, PATH, () => refuse("not_found", `Not Found. Send a query with POST ${PATH}.`), UNPARSED);
  }
  return graphql.post(
    PATH,
    async ({ app, request }) => {
      const actor = tokenActor(app, request);
      if (actor.kind === "anonymous") refuse("unauthenticated", "GraphQL needs a token, as it does on GitHub.");
      const sent = await readJson(request, LARGEST_REQUEST_BYTES);
      const { answerQuery } = await import("./answer.ts");
      return withServerHeaders(Response.json(await answerQuery({ app, actor, request }, sent)), actor);
    },
    UNPARSED,
  );
}
