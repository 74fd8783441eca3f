const PROBES = [0.5, 0.3, 0.7, 0.9];

/** Changes the page without moving what is being read or typed, whatever grows or shrinks above it. */
export function keepingScrollPosition(change: () => void): void {
  const anchors = anchorsInView().map((element) => ({ element, top: element.getBoundingClientRect().top }));
  change();
  const anchor = anchors.find(({ element }) => element.checkVisibility());
  const drift = anchor ? anchor.element.getBoundingClientRect().top - anchor.top : 0;
  if (Math.abs(drift) >= 1) scrollBy({ top: drift, behavior: "instant" });
}

function isInView(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

export function focusedField(): Element | undefined {
  return document.querySelector("main :is(input, textarea, select):focus") ?? undefined;
}

function anchorsInView(): Element[] {
  const field = focusedField();
  // What is sticky stays put by itself, and says nothing of the page under it.
  if (field && isInView(field) && !field.closest(".log-controls, .run-side")) return [field];
  // Whoever is at the top wants to see what appears there.
  if (scrollY === 0) return [];
  const probed = PROBES.flatMap((share) => document.elementFromPoint(innerWidth / 2, innerHeight * share) ?? []);
  const anchors = probed.map((element) => element.closest(".line") ?? element).filter((one) => !one.matches(".gap"));
  // A tall element's top says little of the part that is in view.
  return anchors.sort((a, b) => Number(a.clientHeight > innerHeight) - Number(b.clientHeight > innerHeight));
}
