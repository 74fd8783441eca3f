// A form posts to the page that it is on, so a refused one can be shown again with what was typed into it.

import type { VNode } from "preact";
import { changedSince, isSameValue, type Saved } from "../../../views/form-version.ts";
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

type Next<Output, Context> = (output: Output, context: Context) => string | VNode | Promise<VNode>;

/** A form that calls an operation with its fields. */
export function submits<Output, Context extends PageContext>(
  operation: Operation<Output>,
  next?: Next<Output, Context>,
): FormHandler<Context> {
  return async (context, fields) => {
    const output = await context.forward(operation, fields);
    return next?.(output, context);
  };
}

/**
 * A form that changes something which exists, and has to be given `saved`. `current` reads the same values as they are
 * now, inside the change's transaction, or nothing if the thing has gone.
 */
export function edits<Output, Context extends PageContext>(
  operation: Operation<Output>,
  current: (context: Context, fields: Fields) => Saved | null | undefined,
  next?: Next<Output, Context>,
): FormHandler<Context> {
  return async (context, fields) => {
    const output = await context.forward(operation, fields, () => requireUnchanged(fields, current(context, fields)));
    return next?.(output, context);
  };
}

function requireUnchanged(fields: Fields, saved: Saved | null | undefined): void {
  if (!saved) refuse("conflict", "This was deleted or renamed while you were editing it.");
  const changed = changedSince(String(fields._version ?? ""), saved);
  if (changed.every((name) => isSameValue(fields[name], saved[name]))) return;
  refuse("conflict", "This was changed while you were editing it. Compare the two, and save again to keep yours.");
}

/** A form for a new thing, whose operation would also replace one that exists. `field` holds the thing's name. */
export function creates<Context extends PageContext>(
  operation: Operation,
  field: string,
  namesTaken: (context: Context, fields: Fields) => string[],
): FormHandler<Context> {
  return async (context, fields) => {
    const wanted = String(fields[field]).trim();
    await context.forward(operation, fields, () => {
      if (!namesTaken(context, fields).some((name) => name.toLowerCase() === wanted.toLowerCase())) return;
      refuse("conflict", `${quote(wanted)} is already on this page. Change it there, or choose another name.`);
    });
    return undefined;
  };
}

export async function readForm(context: PageContext, limit?: number): Promise<FormData> {
  const { request } = context;
  if (isFromAnotherSite(context)) refuse("forbidden", "This form was sent from another site.");

  const headers = { "content-type": request.headers.get("content-type") ?? "" };
  const body = new Response(await readBody(request, limit), { headers });
  const form = await body.formData().catch(() => refuse("invalid", "The request is not a form."));
  if ([...form.keys()].length > MOST_FIELDS) {
    refuse("too_large", `The form is over the limit of ${MOST_FIELDS} fields.`);
  }
  return form as FormData;
}

export function requireCsrfToken({ app, session }: PageContext, sent: unknown): void {
  if (!session || isSameSecret(String(sent), csrfToken(app, session))) return;
  refuse("forbidden", "This form is out of date, because you have signed in since. Check it and send it again.");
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
