// Fills the page's one datalist with what the server suggests for the field that is being typed in.

let asking: AbortController | undefined;

export function offerSuggestions(): void {
  const list = Object.assign(document.createElement("datalist"), { id: "suggestions" });
  list.toggleAttribute("data-local");
  document.body.append(list);
  for (const type of ["focusin", "input"]) {
    document.addEventListener(type, ({ target }) => {
      if (!(target instanceof HTMLInputElement) || !target.dataset.suggestions) return;
      if (type === "focusin") list.replaceChildren();
      // The field works without them, so a request that fails or is overtaken changes nothing.
      suggest(target, list).catch(() => {});
    });
  }
}

async function suggest({ value, dataset }: HTMLInputElement, list: HTMLDataListElement): Promise<void> {
  asking?.abort();
  asking = new AbortController();
  // In a field that takes several names, only the last is completed.
  const before = "several" in dataset ? (/^.*,\s*/.exec(value)?.[0] ?? "") : "";
  const query = new URLSearchParams({ q: value.slice(before.length).trim() });
  const response = await fetch(`${dataset.suggestions}?${query}`, { signal: asking.signal });
  const names: string[] = await response.json();
  const chosen = before.split(",").map((name) => name.trim());
  const fresh = names.filter((name) => !chosen.includes(name));
  list.replaceChildren(...fresh.map((name) => new Option("", before + name)));
}
