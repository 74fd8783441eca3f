// What is typed into a form outlives the page, until the server has accepted it or its writer discards it.
import { adoptDrafts, deleteDraft, deleteDrafts, ownsDrafts, readDraft, writeDraft } from "./draft-store.ts";

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

// The server marks the controls that may be kept. Passwords, secrets and codes are not among them.
const KEPT = "[data-draft]";

const { account, receipt } = document.body.dataset;

export function keepDrafts(): void {
  // A page with no account may only mean that the session has ended, so the drafts wait for whoever signs in.
  if (!account) return;
  document.addEventListener("input", ({ target }) => remember(target as Control));
  document.addEventListener("submit", ({ target }) => noteSending(target as HTMLFormElement));
  document.addEventListener("click", ({ target }) => {
    const form = (target as Element).closest("[data-discards-draft]")?.closest("form");
    if (form) discard(form);
  });
  // After the browser has put back what it remembers itself.
  addEventListener("pageshow", () => {
    adoptDrafts(account);
    if (receipt) deleteDrafts((draft) => draft?.receipt === receipt);
    offerDrafts(document);
  });
}

export function offerDrafts(within: ParentNode): void {
  for (const form of within.querySelectorAll<HTMLFormElement>("form[data-key]")) offerDraft(form);
}

function remember(control: Control): void {
  const { form } = control;
  if (!form || !control.matches(KEPT) || !ownsDrafts(account)) return;
  const values = { ...readDraft(form)?.values, [idOf(control)]: readValue(control) };
  // A refused form starts from what was typed, which is not saved anywhere.
  if (isAsDrawn(control) && !form.hasAttribute("data-refused")) delete values[idOf(control)];
  writeDraft(form, { values, version: hidden(form, "_version")?.value });
}

function noteSending(form: HTMLFormElement): void {
  const key = form.getAttribute("data-key");
  if (key === "sign-out") deleteDrafts();
  const draft = readDraft(form);
  if (draft) writeDraft(form, { ...draft, receipt: `${hidden(form, "_page")?.value} ${key}` });
}

function offerDraft(form: HTMLFormElement): void {
  const draft = readDraft(form);
  if (!draft || form.hasAttribute("data-refused") || form.querySelector(".draft-note")) return;
  const restored = restoreDraft(form);
  const version = hidden(form, "_version");
  if (version && draft.version && restored.length > 0) {
    version.dataset.drawn = version.value;
    version.value = draft.version;
  }
  for (const control of restored) {
    for (let fold = control.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
      fold.open = true;
    }
    control.dispatchEvent(new Event("change", { bubbles: true }));
  }
  if (restored.length > 0) form.append(draftNote());
}

/** Returns the controls that now differ from how the server drew them. */
export function restoreDraft(form: HTMLFormElement): Control[] {
  const { values = {} } = readDraft(form) ?? {};
  return [...form.querySelectorAll<Control>(KEPT)].filter((control) => {
    const value = values[idOf(control)];
    if (value !== undefined) writeValue(control, value);
    return value !== undefined && !isAsDrawn(control);
  });
}

function draftNote(): HTMLElement {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "link" });
  button.append("Discard it");
  button.toggleAttribute("data-discards-draft");
  const note = Object.assign(document.createElement("p"), { className: "draft-note" });
  note.toggleAttribute("data-local");
  note.append("This has what you typed earlier and did not send. ", button);
  return note;
}

function discard(form: HTMLFormElement): void {
  deleteDraft(form);
  form.reset();
  const version = hidden(form, "_version");
  if (version?.dataset.drawn) version.value = version.dataset.drawn;
  form.querySelector(".draft-note")?.remove();
  for (const control of form.querySelectorAll(KEPT)) control.dispatchEvent(new Event("change", { bubbles: true }));
}

function hidden(form: HTMLFormElement, name: string): HTMLInputElement | null {
  return form.querySelector(`input[name="${name}"]`);
}

function isCheckbox(control: Control): control is HTMLInputElement & { type: "checkbox" } {
  return control.type === "checkbox";
}

function idOf(control: Control): string {
  return isCheckbox(control) ? `${control.name}=${control.value}` : control.name;
}

function readValue(control: Control): string | boolean {
  return isCheckbox(control) ? control.checked : control.value;
}

function writeValue(control: Control, value: string | boolean): void {
  if (isCheckbox(control)) control.checked = value === true;
  else if (!(control instanceof HTMLSelectElement) || [...control.options].some((each) => each.value === value)) {
    control.value = String(value);
  }
}

function isAsDrawn(control: Control): boolean {
  if (isCheckbox(control)) return control.checked === control.defaultChecked;
  if (!(control instanceof HTMLSelectElement)) return control.value === control.defaultValue;
  const drawn = [...control.options].findIndex((option) => option.defaultSelected);
  return control.selectedIndex === Math.max(drawn, 0);
}
