// What every route of the runner protocol does first: check the version, the credential and the message.
import type * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { attemptFor } from "../../engine/claims/leases.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { authenticateRunner, type Runner } from "../../fleet/runners.ts";
import { LARGEST_MESSAGE_BYTES, PROTOCOL_VERSION, VERSION_HEADER } from "../../protocol/messages.ts";
import type { App } from "../../store/app.ts";
import { readJson } from "../http/bodies.ts";
import { credentialOf } from "../http/credentials.ts";
import type { Exchange, Route } from "../http/route.ts";

/** Returns the reply: a Response, something to send as JSON, or nothing. */
type Handler<Caller, Schema extends v.GenericSchema> = (
  exchange: Exchange,
  caller: Caller,
  message: v.InferOutput<Schema>,
) => unknown;

export function runnerRoute<Schema extends v.GenericSchema>(
  name: string,
  schema: Schema,
  handler: Handler<Runner, Schema>,
): Route {
  return protocolRoute(name, authenticateRunner, schema, handler);
}

export function attemptRoute<Schema extends v.GenericSchema>(
  name: string,
  schema: Schema,
  handler: Handler<Job, Schema>,
): Route {
  return protocolRoute(name, attemptFor, schema, handler);
}

export function requireVersion(request: Request): void {
  const version = request.headers.get(VERSION_HEADER);
  if (version === String(PROTOCOL_VERSION)) return;
  const spoken = `This server speaks runner protocol ${PROTOCOL_VERSION}, and the ${VERSION_HEADER} header`;
  refuse(
    "upgrade_required",
    `${spoken} ${version ? `says ${version}` : "is missing"}. Use a runner of the same release.`,
  );
}

export function protocolRoute<Caller, Schema extends v.GenericSchema>(
  name: string,
  authenticate: (app: App, credential: string) => Caller,
  schema: Schema,
  handler: Handler<Caller, Schema>,
): Route {
  const handle = async (exchange: Exchange): Promise<Response> => {
    const { app, request } = exchange;
    requireVersion(request);
    const caller = authenticate(app, credentialOf(request) ?? "");
    const reply = await handler(exchange, caller, validate(schema, await readJson(request, LARGEST_MESSAGE_BYTES)));
    return reply instanceof Response ? reply : Response.json(reply ?? {});
  };
  return { method: "POST", path: `/api/runner/${name}`, handle };
}
