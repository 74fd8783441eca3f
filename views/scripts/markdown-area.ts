// What script adds to a Markdown area: a preview, attaching files, and sending with Ctrl+Enter.

const AREA = ".markdown-area";

export function enableMarkdownAreas(): void {
  document.addEventListener("click", ({ target }) => {
    const area = (target as Element).closest<HTMLElement>(AREA);
    if (area && (target as Element).matches("[data-preview]")) void reporting(area, () => togglePreview(area));
    if (area && (target as Element).matches("[data-attach]")) chooseFiles(area);
  });
  document.addEventListener("paste", (event) => {
    // A spreadsheet or a word processor offers a picture of the text besides the text.
    if (!event.clipboardData?.types.includes("text/rtf")) takeFiles(event, event.clipboardData);
  });
  document.addEventListener("drop", (event) => takeFiles(event, event.dataTransfer));
  document.addEventListener("dragover", (event) => {
    if (areaOf(event) && event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  document.addEventListener("input", (event) => areaOf(event)?.querySelector(".markdown-preview")?.replaceChildren());
  document.addEventListener("keydown", (event) => {
    const form = areaOf(event)?.closest("form");
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || !form) return;
    form.requestSubmit(form.querySelector<HTMLElement>("[data-on-enter]") ?? form.querySelector('[type="submit"]'));
  });
  document.addEventListener("submit", holdWhileUploading, { capture: true });
}

function areaOf({ target }: Event): HTMLElement | null {
  return target instanceof Element ? target.closest(AREA) : null;
}

function textOf(area: HTMLElement): HTMLTextAreaElement {
  return area.querySelector("textarea") as HTMLTextAreaElement;
}

/** At the cursor, on a line of its own. */
export function insertText(field: HTMLTextAreaElement, text: string): void {
  const { selectionEnd: at, value } = field;
  field.setRangeText(at === 0 || value[at - 1] === "\n" ? text : `\n${text}`, at, at, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
  field.focus();
}

async function ask(area: HTMLElement, form: string, name: string, value: string | File): Promise<Response> {
  const body = new FormData();
  body.set("_form", form);
  body.set("_csrf", area.closest("form")?.querySelector<HTMLInputElement>('[name="_csrf"]')?.value ?? "");
  body.set(name, value);
  const response = await fetch(area.dataset.helper ?? "", { method: "POST", body, redirect: "manual" }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  if (response.type === "opaqueredirect") throw new Error("You have been signed out. Sign in again in another tab.");
  const page = parse(await response.text());
  throw new Error(
    page.querySelector('[role="alert"], main p')?.textContent ?? `The server answered ${response.status}.`,
  );
}

function parse(html: string): Document {
  return new DOMParser().parseFromString(html, "text/html");
}

function setStatus(area: HTMLElement, words: string): void {
  area.querySelector(".area-status")?.replaceChildren(words);
}

async function reporting(area: HTMLElement, work: () => Promise<void>): Promise<void> {
  setStatus(area, "");
  await work().catch((error: Error) => setStatus(area, error.message));
}

async function togglePreview(area: HTMLElement): Promise<void> {
  const preview = area.querySelector(".markdown-preview") as HTMLElement;
  if (preview.hasChildNodes()) return preview.replaceChildren();
  const { body } = parse(await (await ask(area, "preview", "body", textOf(area).value)).text());
  preview.replaceChildren(...(body.hasChildNodes() ? body.childNodes : ["There is nothing to preview."]));
}

function chooseFiles(area: HTMLElement): void {
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  chooser.addEventListener("change", () => void attach(area, [...(chooser.files ?? [])]));
  chooser.click();
}

function takeFiles(event: Event, data: DataTransfer | null): void {
  const area = areaOf(event);
  if (!area || !data?.files.length) return;
  event.preventDefault();
  void attach(area, [...data.files]);
}

const uploading = new Set<{ area: HTMLElement }>();

async function attach(area: HTMLElement, files: File[]): Promise<void> {
  const upload = { area };
  uploading.add(upload);
  const failures: string[] = [];
  for (const file of files) {
    setStatus(area, `Uploading ${file.name}…`);
    try {
      const { attachment } = await (await ask(area, "attach", "file", file)).json();
      insertText(textOf(area), `${attachment.markdown}\n`);
    } catch (error) {
      failures.push(`${file.name} was not attached. ${(error as Error).message}`);
    }
  }
  uploading.delete(upload);
  setStatus(area, failures.join(" "));
}

/** Sent now, the text would lack the file. */
function holdWhileUploading(event: Event): void {
  const busy = [...uploading].find(({ area }) => (event.target as Element).contains(area));
  if (!busy) return;
  event.preventDefault();
  event.stopPropagation();
  setStatus(busy.area, "A file is still being uploaded. Send this once it is in the text.");
}
