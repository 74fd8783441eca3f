// What a page's script asks for where no form would do. It is answered as the API would, for the session's user.
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import type { Callable } from "../../operations/operation.ts";
import { readJson } from "../http/bodies.ts";
import { errorResponse } from "../http/responses.ts";
import type { PageContext } from "./context.ts";
import { requireCsrfToken } from "./forms.ts";

const Message = v.object({ csrf: v.string(), input: v.looseObject({}) });

export async function answerCall(calls: Record<string, Callable>, context: PageContext): Promise<Response> {
  const { request, query, session } = context;
  try {
    const { call = "" } = query;
    const operation = Object.hasOwn(calls, call) ? calls[call] : undefined;
    if (!session) refuse("unauthenticated", "You have been signed out.");
    if (!operation) refuse("not_found", "This page has no such call.");
    const { csrf, input } = validate(Message, await readJson(request));
    requireCsrfToken(context, csrf);
    return Response.json(await context.forward(operation, input));
  } catch (error) {
    return errorResponse(error, request);
  }
}
