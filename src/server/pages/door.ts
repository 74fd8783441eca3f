// The pages. The caller is whoever the session's cookie names, and a refusal is a page too.

import type { AnyElysia } from "elysia";
import { REFUSAL_STATUS, Refusal, refuse } from "../../common/refusal.ts";
import { compressed } from "../http/compression.ts";
import { door, type Serving, UNPARSED } from "../http/context.ts";
import { redirect } from "../http/responses.ts";
import { PAGES } from "./all.ts";
import { type PageContext, resolveRepository, resolveVisitor } from "./context.ts";
import { fieldsOf, readForm } from "./forms.ts";
import { followPage } from "./live/follow.ts";
import { formResult, submitOnce } from "./once.ts";
import type { PageDefinition } from "./page.ts";
import { failurePage, ownAddress, respond } from "./respond.tsx";

export function pagesDoor(serving: Serving): AnyElysia {
  const pages = door(serving)
    .onError((context) => {
      // Nothing before the visitor is resolved can refuse.
      return failurePage(context as unknown as PageContext, context.error);
    })
    .resolve((context) => resolveVisitor(context))
    .all("/*", () => refuse("not_found", "There is no page at this address."), UNPARSED);

  const mount = <Context extends PageContext>(
    page: PageDefinition<Context>,
    enter: (context: PageContext) => Context,
  ): void => {
    pages.get(page.path, async (context) => {
      const isFollowing = page.topics && context.request.headers.get("accept") === "text/event-stream";
      return isFollowing ? followPage(page, enter(context), enter) : show(page, enter(context));
    });
    if (page.forms) pages.post(page.path, (context) => submit(page, enter(context)), UNPARSED);
  };
  for (const page of PAGES) {
    if ("ability" in page) mount(page, (context) => ({ ...context, ...resolveRepository(context, page.ability) }));
    else mount(page, (context) => context);
  }
  return pages;
}

async function show<Context extends PageContext>(
  { render }: PageDefinition<Context>,
  context: Context,
): Promise<Response> {
  // A form's result can hold a credential, which the length of a compressed page would help to guess.
  const result = await formResult(context);
  if (result) return result;
  const view = await render(context);
  return view instanceof Response ? view : compressed(context.request, respond(context, view));
}

async function submit<Context extends PageContext>(
  definition: PageDefinition<Context>,
  context: Context,
): Promise<Response> {
  const { forms = {}, render, largestFormBytes } = definition;
  const form = await readForm(context, largestFormBytes);
  const name = String(form.get("_form"));
  const handler = Object.hasOwn(forms, name) ? forms[name] : undefined;
  if (!handler) refuse("invalid", "This page has no such form.");
  return submitOnce(context, form, async () => {
    try {
      const next = (await handler(context, fieldsOf(form))) ?? ownAddress(context);
      return typeof next === "string" ? redirect(next) : respond(context, next);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return respond(context, await render(context), REFUSAL_STATUS[error.code], { message: error.message, form });
    }
  });
}
