// A form does its work once, however often it arrives: by a double click, a reload, or Back and the same button.
import { MINUTE } from "../../common/time.ts";
import type { FormAnswer } from "../../store/process-state.ts";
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
  work: () => Promise<FormAnswer>,
): Promise<FormAnswer> {
  const { app, session } = context;
  if (!session || !form.get("_page")) return work();
  const { sentForms } = app;
  const id = app.key.digest("form", JSON.stringify([session, ownAddress(context), await contentOf(form)]));
  const sent = sentForms.getOrInsertComputed(id, () => {
    const answer = work();
    const forget = (): void => void sentForms.delete(id);
    // What was refused has done nothing, and may be tried again.
    answer.then(() => setTimeout(forget, REMEMBERED_FOR).unref(), forget);
    return { session, answer };
  });
  const { response, notice } = await sent.answer;
  if (response.status !== 200) return { response: response.clone(), notice };
  const address = new URL(ownAddress(context), context.url);
  address.searchParams.set(RESULT_FIELD, id);
  return { response: redirect(address.pathname + address.search) };
}

/** The page that a form answered with, if this address is for one and it is still remembered. */
export async function formResult({ app, session, query }: PageContext): Promise<Response | undefined> {
  const sent = app.sentForms.get(query[RESULT_FIELD] ?? "");
  if (!sent || sent.session !== session) return undefined;
  return (await sent.answer).response.clone();
}

function contentOf(form: FormData): Promise<string[][]> {
  const describe = async ([name, value]: [string, string | Blob]): Promise<string[]> => {
    return [name, typeof value === "string" ? value : String(Bun.hash(await value.arrayBuffer()))];
  };
  return Promise.all([...form].map(describe));
}
