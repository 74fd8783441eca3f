// What goes wrong around the sending of a form that only the browser can notice.

/** After Back the page is fetched again, with a new id. Under its first one, the server knows a repeat for what it is. */
export function keepPageIdOnBack(): void {
  const fields = [...document.querySelectorAll<HTMLInputElement>('form [name="_page"]')];
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const earlier: string | undefined = navigation?.type === "back_forward" ? history.state?.pageId : undefined;
  // The id begins with its account's.
  if (earlier && earlier.split(":")[0] === fields[0]?.value.split(":")[0]) {
    for (const field of fields) field.value = earlier;
  }
  document.addEventListener("submit", ({ target }) => {
    const pageId = (target as Element).querySelector<HTMLInputElement>('[name="_page"]')?.value;
    history.replaceState({ ...history.state, pageId }, "");
  });
}

/** A chosen file cannot be kept as a draft, so sending another form would drop it. The second try goes ahead. */
export function warnOfUnsentFiles(): void {
  const warned = new WeakSet<File>();
  const check = (event: SubmitEvent): void => {
    for (const field of document.querySelectorAll<HTMLInputElement>('main [type="file"]')) {
      const [file] = field.files ?? [];
      if (!file || field.form === event.target || warned.has(file)) continue;
      event.preventDefault();
      event.stopPropagation();
      warned.add(file);
      const warning = Object.assign(document.createElement("p"), { className: "field-error", role: "alert" });
      warning.append(`${file.name} has not been uploaded. Upload it first, or press again to go on without it.`);
      field.closest("label")?.before(warning);
      field.focus();
    }
  };
  document.addEventListener("submit", check, { capture: true });
}

/** The browser scrolls to it at once, and what comes later, such as a restored draft, can push it out of sight again. */
export function keepRefusalInView(): void {
  addEventListener("pageshow", (event) => {
    if ((event as PageTransitionEvent).persisted) return;
    document.querySelector('[autofocus]:is([role="alert"], [aria-invalid])')?.scrollIntoView({ block: "center" });
  });
}
