import type * as v from "valibot";
import { parseJson } from "../../common/parse-json.ts";
import { validate } from "../../common/validate.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { LARGEST_MESSAGE_BYTES } from "../../protocol/messages.ts";
import { readBody, readJson } from "../http/bodies.ts";
import type { HttpContext } from "../http/context.ts";

/** A route of the runner protocol, under /api/runner. It returns a Response, something to send as JSON, or nothing. */
export type ProtocolRoute<Caller> = { name: string; answer: (context: HttpContext, caller: Caller) => unknown };

type Handler<Caller, Schema extends v.GenericSchema> = (
  context: HttpContext,
  caller: Caller,
  message: v.InferOutput<Schema>,
) => unknown;

/** For a route whose body is a message in JSON, as most are. */
export function protocolRoute<Caller, Schema extends v.GenericSchema>(
  name: string,
  schema: Schema,
  handler: Handler<Caller, Schema>,
): ProtocolRoute<Caller> {
  const answer = async (context: HttpContext, caller: Caller): Promise<unknown> => {
    return handler(context, caller, validate(schema, await readJson(context.request, LARGEST_MESSAGE_BYTES)));
  };
  return { name, answer };
}

/** For a route whose body is a file. Its message is JSON, in the query's `message`. */
export function uploadRoute<Caller, Schema extends v.GenericSchema>(
  name: string,
  schema: Schema,
  largestBytes: number,
  handler: (context: HttpContext, caller: Caller, message: v.InferOutput<Schema>, bytes: Buffer) => unknown,
): ProtocolRoute<Caller> {
  const answer = async (context: HttpContext, caller: Caller): Promise<unknown> => {
    const text = new URL(context.request.url).searchParams.get("message") ?? "{}";
    const message = validate(schema, parseJson(text, "The message"));
    return handler(context, caller, message, await readBody(context.request, largestBytes));
  };
  return { name, answer };
}

/** One that takes an attempt's credential. */
export type AttemptRoute = ProtocolRoute<Job>;
