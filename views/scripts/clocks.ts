// Durations and "2 minutes ago" keep counting between updates, by the server's clock.
import { duration, SECOND, whenText } from "../../src/common/time.ts";

export function tickClocks(): void {
  const drawnAt = Number(document.body.dataset.now);
  if (!drawnAt) return;
  const lead = drawnAt - Date.now();
  setInterval(() => {
    if (!document.hidden) tick(Date.now() + lead);
  }, SECOND);
}

function tick(now: number): void {
  for (const clock of document.querySelectorAll<HTMLElement>("[data-since]")) {
    show(clock, duration(now - Date.parse(clock.dataset.since ?? "")));
  }
  for (const time of document.querySelectorAll<HTMLTimeElement>("time.when")) show(time, whenText(time.dateTime, now));
}

function show(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}
