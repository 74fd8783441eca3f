// From a form that has arrived to its answer. However it is refused, the answer has what was typed.
import { ErrorPage } from "../../../views/components/error-page.tsx";
import { type DoneForm, isWayIn, type RefusedForm } from "../../../views/viewer.ts";
import { REFUSAL_STATUS, Refusal, refuse } from "../../common/refusal.ts";
import type { FormAnswer } from "../../store/process-state.ts";
import { describeFailure, redirect } from "../http/responses.ts";
import type { PageContext } from "./context.ts";
import { fieldsOf, readForm, requireCsrfToken } from "./forms.ts";
import { leaveNotice, noticeFor } from "./notices.ts";
import { submitOnce } from "./once.ts";
import type { PageDefinition } from "./page.ts";
import { failurePage, ownAddress, respond } from "./respond.tsx";
import { signInAndCarryOn } from "./unsent.ts";

/** `enter` lets the visitor into the page, or refuses. */
export async function submit<Context extends PageContext>(
  page: PageDefinition<Context>,
  visitor: PageContext,
  enter: (context: PageContext) => Context,
): Promise<Response> {
  const form = await readForm(visitor, largestForm(page, visitor, enter));
  const hasExpired = !visitor.session && form.get("_csrf") && !isWayIn(visitor.url.pathname);
  if (hasExpired) return signInAndCarryOn(visitor, form);
  try {
    return await answer(page, enter(visitor), form);
  } catch (error) {
    const { status, message } = describeFailure(error, visitor.request);
    if (status === 401) return failurePage(visitor, error);
    return respond(visitor, <ErrorPage status={status} message={message} unsent={form} />, status);
  }
}

/** Only somebody whom the page lets in may send more than the usual amount. */
function largestForm<Context extends PageContext>(
  { largestFormBytes }: PageDefinition<Context>,
  visitor: PageContext,
  enter: (context: PageContext) => Context,
): number | undefined {
  try {
    return largestFormBytes && enter(visitor).session ? largestFormBytes : undefined;
  } catch {
    // The refusal is given once the form has been read.
    return undefined;
  }
}

async function answer<Context extends PageContext>(
  page: PageDefinition<Context>,
  context: Context,
  form: FormData,
): Promise<Response> {
  try {
    requireCsrfToken(context, form.get("_csrf"));
    const { response, notice } = await submitOnce(context, form, () => handle(page, context, form));
    const location = response.headers.get("location");
    if (location && notice) leaveNotice(context, location, { ...receiptFor(form), notice });
    return response;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const refused: RefusedForm = { message: error.message, faults: error.faults, form };
    const view = await page.render({ ...context, sent: fieldsOf(form) });
    if (view instanceof Response) throw error;
    return respond(context, view, REFUSAL_STATUS[error.code], { refused });
  }
}

async function handle<Context extends PageContext>(
  { forms = {} }: PageDefinition<Context>,
  context: Context,
  form: FormData,
): Promise<FormAnswer> {
  const name = String(form.get("_form"));
  const handler = Object.hasOwn(forms, name) ? forms[name] : undefined;
  if (!handler) refuse("invalid", "This page has no such form.");
  const next = (await handler(context, fieldsOf(form))) ?? ownAddress(context);
  if (typeof next !== "string") return { response: await respond(context, next, 200, { done: receiptFor(form) }) };
  return { response: redirect(next), notice: noticeFor(context.verbs.at(-1)) };
}

function receiptFor(form: FormData): DoneForm {
  return { receipt: `${form.get("_page")} ${form.get("_key")}` };
}
