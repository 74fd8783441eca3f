// A form does its work once, however often it arrives: by a double click, a reload, or Back and the same button.
import { MINUTE } from "../../common/time.ts";
import { redirect } from "../http/responses.ts";
import type { PageContext } from "./context.ts";
import { ownAddress, RESULT_FIELD } from "./respond.tsx";

// After that, pressing the button of an old page is more likely meant than not.
const REMEMBERED_FOR = MINUTE;

/**
 * A repeat has the same fields, among which is the id that each drawing of a page gives its forms. It gets the first one's
 * answer. An answer that is a page, such as a new token, is fetched through a redirect, so a reload sends nothing.
 */
export async function submitOnce(
  context: PageContext,
  form: FormData,
  work: () => Promise<Response>,
): Promise<Response> {
  const { app, session } = context;
  if (!session || !form.get("_page")) return work();
  const { sentForms } = app;
  const id = app.key.digest("form", JSON.stringify([session, ownAddress(context), await contentOf(form)]));
  const sent = sentForms.getOrInsertComputed(id, () => {
    const answer = work();
    const forget = (): void => void sentForms.delete(id);
    // What was refused has done nothing, and may be tried again.
    answer.then(({ status }) => (status < 400 ? setTimeout(forget, REMEMBERED_FOR).unref() : forget()), forget);
    return { session, answer };
  });
  const answer = await sent.answer;
  if (answer.status !== 200) return answer.clone();
  const address = new URL(ownAddress(context), context.url);
  address.searchParams.set(RESULT_FIELD, id);
  // Without a fragment of its own it would inherit the form's, and what is new would be out of sight.
  return redirect(`${address.pathname}${address.search}#top`);
}

/** The page that a form answered with, if this address is for one and it is still remembered. */
export async function formResult({ app, session, query }: PageContext): Promise<Response | undefined> {
  const sent = app.sentForms.get(query[RESULT_FIELD] ?? "");
  if (!sent || sent.session !== session) return undefined;
  const page = (await sent.answer).clone();
  page.headers.set("cache-control", "no-store");
  return page;
}

function contentOf(form: FormData): Promise<string[][]> {
  const describe = async ([name, value]: [string, string | Blob]): Promise<string[]> => {
    return [name, typeof value === "string" ? value : String(Bun.hash(await value.arrayBuffer()))];
  };
  return Promise.all([...form].map(describe));
}
