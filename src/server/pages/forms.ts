// A form posts to the page that it is on, so a refused one can be shown again with what was typed into it.

import type { VNode } from "preact";
import { csrfToken } from "../../accounts/sessions.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { Operation } from "../../operations/operation.ts";
import { isSameSecret } from "../../store/cipher.ts";
import { readBody } from "../http/bodies.ts";
import type { PageContext } from "./context.ts";

const MOST_FIELDS = 1000;

export type Fields = Record<string, unknown>;

/** Returns the address to go to next, or nothing for the same page; or else a page or response to answer with. */
export type FormHandler<Context = PageContext> = (
  context: Context,
  fields: Fields,
) => Promise<string | VNode | Response | undefined>;

/** A form that calls an operation with its fields. */
export function submits<Output, Context extends PageContext>(
  operation: Operation<Output>,
  next?: (output: Output, context: Context) => string | VNode | Promise<VNode>,
): FormHandler<Context> {
  return async (context, fields) => {
    const output = await context.forward(operation, fields);
    return next?.(output, context);
  };
}

/** A form for a new thing, whose operation would also replace one that exists. `field` holds the thing's name. */
export function creates<Context extends PageContext>(
  operation: Operation,
  field: string,
  namesTaken: (context: Context, fields: Fields) => Promise<string[]>,
): FormHandler<Context> {
  return async (context, fields) => {
    const wanted = String(fields[field]).trim().toLowerCase();
    const taken = (await namesTaken(context, fields)).find((name) => name.toLowerCase() === wanted);
    if (taken) refuse("conflict", `${quote(taken)} is already on this page. Change it there, or choose another name.`);
    await context.forward(operation, fields);
    return undefined;
  };
}

export async function readForm(context: PageContext, limit?: number): Promise<FormData> {
  const { app, request, session } = context;
  if (isFromAnotherSite(context)) refuse("forbidden", "This form was sent from another site.");

  const headers = { "content-type": request.headers.get("content-type") ?? "" };
  const body = new Response(await readBody(request, session ? limit : undefined), { headers });
  const form = await body.formData().catch(() => refuse("invalid", "The request is not a form."));
  if ([...form.keys()].length > MOST_FIELDS) {
    refuse("too_large", `The form is over the limit of ${MOST_FIELDS} fields.`);
  }
  if (session && !isSameSecret(String(form.get("_csrf")), csrfToken(app, session))) {
    refuse("forbidden", "This form is out of date. Reload the page and send it again.");
  }
  return form as FormData;
}

/** Before a session exists there is no token to check, but a browser says where a request came from. */
function isFromAnotherSite({ app, request, url }: PageContext): boolean {
  const site = request.headers.get("sec-fetch-site");
  if (site) return site !== "same-origin" && site !== "none";
  const origin = request.headers.get("origin");
  return origin !== null && origin !== app.url && origin !== url.origin;
}

/** `tags[]` collects into a list and `inputs.level` into an object. Of a repeated plain name, the last counts. */
export function fieldsOf(form: FormData): Fields {
  const fields = new Map<string, unknown>();
  for (const [name, entry] of form) {
    // Browsers send every line break as CRLF.
    const value = typeof entry === "string" ? entry.replaceAll("\r\n", "\n") : entry;
    const [, group, member] = /^(\w+)\.(.+)$/s.exec(name) ?? [];
    const list = name.endsWith("[]") ? name.slice(0, -2) : undefined;
    if (list) fields.set(list, [fields.get(list) ?? [], value].flat());
    else if (group && member) fields.set(group, { ...(fields.get(group) as object), [member]: value });
    else fields.set(name, value);
  }
  return Object.fromEntries(fields);
}
