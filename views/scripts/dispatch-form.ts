// The form that starts a workflow shows the inputs of whichever branch or tag is chosen in it.
import { restoreDraft } from "./drafts.ts";

const INPUTS = ".dispatch-inputs";

export function followDispatchBranch(): void {
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.name !== "ref" || !target.form?.querySelector(INPUTS)) return;
    // If this fails, the server still starts no run with another branch's inputs.
    showInputs(target.form, target).catch(() => {});
  });
}

async function showInputs(form: HTMLFormElement, field: HTMLInputElement): Promise<void> {
  const ref = field.value.trim();
  const sent = new FormData(form);
  if (ref === sent.get("shown_ref")) return;
  const query = new URLSearchParams({ workflow: String(sent.get("workflow")), ref });
  const response = await fetch(`${location.pathname}?${query}`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const wanted = page.querySelector(`#chosen-ref ${INPUTS}`);
  if (!wanted || field.value.trim() !== ref) return;

  const focused = document.activeElement?.closest(INPUTS) && document.activeElement.getAttribute("name");
  form.querySelector(INPUTS)?.replaceWith(wanted);
  restoreDraft(form);
  if (focused) wanted.querySelector<HTMLElement>(`[name="${CSS.escape(focused)}"]:not([type=hidden])`)?.focus();
}
