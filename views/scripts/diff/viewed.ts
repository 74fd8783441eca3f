// Marking a file as viewed without leaving the page.
import { setOpen } from "../live/patch.ts";
import { inTurn, loadInPlace } from "./in-place.ts";

export function markViewedInPlace(): void {
  document.addEventListener("submit", (event) => {
    const form = event.target as HTMLFormElement;
    const file = form.closest(".diff-file");
    if (!form.matches(".viewed-toggle") || !file) return;
    event.preventDefault();
    const isViewed = form.querySelector('[aria-pressed="true"]') === null;
    const isPastItsTop = file.getBoundingClientRect().top < 0;
    setOpen(file.querySelector("details") as HTMLDetailsElement, !isViewed);
    if (isPastItsTop) file.scrollIntoView({ behavior: "instant" });
    inTurn(async () => {
      const body = new FormData(form);
      body.set("viewed", String(isViewed));
      // Sent in the usual way, it gets a page that says what is wrong.
      if (!(await loadInPlace(form.action, { method: "POST", body }))) form.submit();
    });
  });
}
