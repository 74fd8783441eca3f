// Drafts are kept for this tab only, and for one account at a time.

export type Draft = {
  /** By control. A tick is a boolean. */
  values: Record<string, string | boolean>;
  /** What an edit started from, so that it still cannot be saved over a later one unnoticed. */
  version?: string;
  /** What the server will answer with once it has accepted the form. */
  receipt?: string;
};

const PREFIX = "draft ";
const OWNER = "drafts of";

export function readDraft(form: HTMLFormElement): Draft | undefined {
  return parse(keyOf(form));
}

export function writeDraft(form: HTMLFormElement, draft: Draft): void {
  if (Object.keys(draft.values).length === 0) deleteDraft(form);
  else sessionStorage.setItem(keyOf(form), JSON.stringify(draft));
}

export function deleteDraft(form: HTMLFormElement): void {
  sessionStorage.removeItem(keyOf(form));
}

export function deleteDrafts(isToGo: (draft: Draft | undefined) => boolean = () => true): void {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX) && isToGo(parse(key))) sessionStorage.removeItem(key);
  }
}

export function adoptDrafts(account: string): void {
  if (!ownsDrafts(account)) deleteDrafts();
  sessionStorage.setItem(OWNER, account);
}

export function ownsDrafts(account: string | undefined): boolean {
  return sessionStorage.getItem(OWNER) === account;
}

function parse(key: string): Draft | undefined {
  return JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined;
}

function keyOf(form: HTMLFormElement): string {
  return `${PREFIX}${location.pathname} ${form.getAttribute("data-key")}`;
}
