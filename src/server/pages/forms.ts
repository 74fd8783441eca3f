// A form posts to the page that it is on, so a refused one can be shown again with what was typed into it.

import type { VNode } from "preact";
import { csrfToken } from "../../accounts/sessions.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { Operation } from "../../operations/operation.ts";
import { isSameSecret } from "../../store/cipher.ts";
import { readBody } from "../http/bodies.ts";
import type { Visit } from "./visit.ts";

const MOST_FIELDS = 1000;

export type Fields = Record<string, unknown>;

/** Returns the address to go to next, or nothing for the same page; or else a page or response to answer with. */
export type FormHandler<PageVisit = Visit> = (
  visit: PageVisit,
  fields: Fields,
) => Promise<string | VNode | Response | undefined>;

/** A form that calls an operation with its fields. */
export function submits<Output, PageVisit extends Visit>(
  operation: Operation<Output>,
  next?: (output: Output, visit: PageVisit) => string | VNode | Promise<VNode>,
): FormHandler<PageVisit> {
  return async (visit, fields) => {
    const output = await visit.call(operation, fields);
    return next?.(output, visit);
  };
}

/** A form for a new thing, whose operation would also replace one that exists. `field` holds the thing's name. */
export function creates<PageVisit extends Visit>(
  operation: Operation,
  field: string,
  namesTaken: (visit: PageVisit, fields: Fields) => Promise<string[]>,
): FormHandler<PageVisit> {
  return async (visit, fields) => {
    const wanted = String(fields[field]).trim().toLowerCase();
    const taken = (await namesTaken(visit, fields)).find((name) => name.toLowerCase() === wanted);
    if (taken) refuse("conflict", `${quote(taken)} is already on this page. Change it there, or choose another name.`);
    await visit.call(operation, fields);
    return undefined;
  };
}

export async function readForm(visit: Visit, limit?: number): Promise<FormData> {
  const { app, request, session } = visit;
  if (isFromAnotherSite(visit)) refuse("forbidden", "This form was sent from another site.");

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
function isFromAnotherSite({ app, request, url }: Visit): boolean {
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
