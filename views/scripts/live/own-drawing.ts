// A drawing is shared, and newer than what its viewer has read. This makes it theirs before the page is patched to match.

/** These come from the page as it was served. */
const SESSION_FIELDS = ["_csrf", "_page"];

export function makeOwn(drawn: Document): void {
  for (const name of SESSION_FIELDS) {
    const own = document.querySelector<HTMLInputElement>(`.site-header [name="${name}"]`)?.value ?? "";
    for (const field of drawn.querySelectorAll(`form [name="${name}"]`)) field.setAttribute("value", own);
  }
  for (const element of drawn.querySelectorAll<HTMLElement>("[data-only-for]")) {
    if (!element.dataset.onlyFor?.split(" ").includes(document.body.dataset.account ?? "")) element.remove();
  }
  keepSeen(drawn);
}

/** A form says which commit it is about. It must not come to vouch for one that its sender has not seen. */
export function keepSeen(drawn: Document): void {
  const [seen, latest] = [document, drawn].map((page): Record<string, string> => {
    return JSON.parse(page.querySelector<HTMLElement>("[data-seen]")?.dataset.seen ?? "{}");
  });
  for (const [name, value] of Object.entries(seen ?? {})) {
    for (const field of drawn.querySelectorAll<HTMLInputElement>(`form [type="hidden"][name="${name}"]`)) {
      if (field.value === latest?.[name]) field.setAttribute("value", value);
    }
  }
}
