// A form whose session has ended waits in memory while its sender signs in, and is then shown again. It is never sent for them.
import type { RefusedForm } from "../../../views/viewer.ts";
import { HOUR } from "../../common/time.ts";
import { redirect } from "../http/responses.ts";
import { cookieHeader, cookieOf, type PageContext } from "./context.ts";
import { ownAddress, UNSENT_FIELD } from "./respond.tsx";

// Without it, anybody could leave a form here and send somebody else the link.
const BROWSER_COOKIE = "reviewos_unsent";
const KEPT_FOR = HOUR;

export function signInAndCarryOn(context: PageContext, form: FormData): Response {
  const { app, url } = context;
  const secrets = form.getAll("_secret[]");
  const fields = [...form].flatMap(([name, value]): [string, string][] => {
    return typeof value === "string" && !secrets.includes(name) ? [[name, value]] : [];
  });
  const browser = cookieOf(context, BROWSER_COOKIE) || crypto.randomUUID();
  const id = crypto.randomUUID();
  app.unsentForms.set(keyOf(context, browser, id), { json: JSON.stringify(fields), until: app.now() + KEPT_FOR });

  const back = new URL(ownAddress(context), url);
  back.searchParams.set(UNSENT_FIELD, id);
  const query = new URLSearchParams({ next: back.pathname + back.search });
  return redirect(`/sign-in?${query}`, cookieHeader(app, BROWSER_COOKIE, browser, KEPT_FOR));
}

/** The form that this address is for, if the same account has signed in again in the same browser. */
export function unsentForm(context: PageContext): RefusedForm | undefined {
  const { app, actor, query } = context;
  const id = query[UNSENT_FIELD];
  if (!id || actor.kind !== "user") return undefined;
  const kept = app.unsentForms.find(keyOf(context, cookieOf(context, BROWSER_COOKIE) ?? "", id));
  if (!kept || kept.until <= app.now()) return undefined;
  const form = new FormData();
  for (const [name, value] of JSON.parse(kept.json)) form.append(name, value);
  if (!String(form.get("_page")).startsWith(`${actor.user.id}:`)) return undefined;
  return { form, message: "You had been signed out, so this has not been sent yet. Check it and send it again." };
}

function keyOf({ app, url }: PageContext, browser: string, id: string): string {
  return app.key.digest("unsent form", JSON.stringify([browser, id, url.pathname]));
}
