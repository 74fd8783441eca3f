// The file finder answers as one types. The arrow keys move through the files, and Enter opens the first.

const FILES = "#found-files li a";

export function findFilesAsTyped(): void {
  const form = document.querySelector<HTMLFormElement>("#file-finder");
  const field = form?.querySelector("input");
  if (!form || !field) return;
  field.selectionStart = field.value.length;

  // One request at a time, and each for the latest text, so that fast typing makes no queue on the server.
  let shown = field.defaultValue;
  let updating = Promise.resolve();
  const update = (): Promise<void> => {
    updating = updating.then(async () => {
      const wanted = field.value;
      if (wanted !== shown && (await showFiles(form, wanted).catch(() => false))) shown = wanted;
    });
    return updating;
  };
  field.addEventListener("input", update);
  void update();

  field.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    await update();
    if (shown === field.value) document.querySelector<HTMLElement>(FILES)?.click();
    else form.submit();
  });
  document.addEventListener("keydown", (event) => moveFocus(event, field));
}

async function showFiles(form: HTMLFormElement, q: string): Promise<boolean> {
  const address = `${form.action}?${new URLSearchParams({ q })}`;
  const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
  if (!page.getElementById("found-files")) return false;
  for (const id of ["found-count", "found-files"]) {
    document.getElementById(id)?.replaceChildren(...(page.getElementById(id)?.childNodes ?? []));
  }
  history.replaceState(null, "", address);
  return true;
}

function moveFocus(event: KeyboardEvent, field: HTMLElement): void {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  const stops = [field, ...document.querySelectorAll<HTMLElement>(FILES)];
  const position = stops.indexOf(event.target as HTMLElement);
  if (position < 0) return;
  event.preventDefault();
  stops[position + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
}
