// The pages. The caller is whoever the session's cookie names, and a refusal is a page too.

import type { AnyElysia } from "elysia";
import { refuse } from "../../common/refusal.ts";
import { compressed } from "../http/compression.ts";
import { door, UNPARSED } from "../http/context.ts";
import { PAGES } from "./all.ts";
import { answerCall } from "./calls.ts";
import { type PageContext, resolveRepository, resolveVisitor } from "./context.ts";
import { fieldsOf } from "./forms.ts";
import { followPage } from "./live/follow.ts";
import { redirectIfMoved } from "./moved.ts";
import { takeNotice } from "./notices.ts";
import { formResult } from "./once.ts";
import type { PageDefinition } from "./page.ts";
import { goImportPage } from "./repositories/go-import.ts";
import { failurePage, respond } from "./respond.tsx";
import { submit } from "./submit.tsx";
import { unsentForm } from "./unsent.ts";

export function pagesDoor(): AnyElysia {
  const pages = door()
    .onError((context) => {
      // Nothing before the visitor is resolved can refuse.
      return failurePage(context as unknown as PageContext, context.error);
    })
    .resolve((context) => resolveVisitor(context))
    .onBeforeHandle((context) => goImportPage(context))
    .all("/*", () => refuse("not_found", "There is no page at this address."), UNPARSED);

  const mount = <Context extends PageContext>(
    page: PageDefinition<Context>,
    enter: (context: PageContext) => Context,
  ): void => {
    pages.get(page.path, async (context) => {
      const isFollowing = page.topics && context.request.headers.get("accept") === "text/event-stream";
      return isFollowing ? followPage(page, enter(context), enter) : show(page, enter(context));
    });
    const { calls } = page;
    if (calls) pages.post(page.path, (context) => answerCall(calls, context), UNPARSED);
    if (page.forms) pages.post(page.path, (context) => submit(page, context, enter), UNPARSED);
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
  const result = await formResult(context);
  if (result) return result;
  const refused = unsentForm(context);
  const view = await render(refused ? { ...context, sent: fieldsOf(refused.form) } : context);
  // A download is served where it was asked for, since a script may not follow redirects.
  if (view instanceof Response) return view;
  const moved = refused ? undefined : redirectIfMoved(context);
  if (moved) return moved;
  const page = await respond(context, view, 200, { refused, done: takeNotice(context) });
  // What is not stored can hold a credential, which the length of a compressed page would help to guess.
  return page.headers.get("cache-control") === "no-store" ? page : compressed(context.request, page);
}
