// Follows a link or sends a form that leads to the same page, and changes only what differs. The reader keeps their place.
import { offerDrafts } from "../drafts.ts";
import { keepSeen } from "../live/own-drawing.ts";
import { patch } from "../live/patch.ts";
import { keepingScrollPosition } from "../scroll-position.ts";

let latest: Promise<unknown> = Promise.resolve();

/** One at a time, since each changes the addresses that the next one starts from. */
export function inTurn(work: () => Promise<void>): void {
  latest = latest.then(work, work);
}

/** False if the answer is not this page, which the browser then has to load by itself. */
export async function loadInPlace(address: string, init?: RequestInit, beforeChange?: () => void): Promise<boolean> {
  const response = await fetch(address, init).catch(() => undefined);
  if (!response?.ok || new URL(response.url).pathname !== location.pathname) return false;
  const drawn = new DOMParser().parseFromString(await response.text(), "text/html");
  keepSeen(drawn);
  keepingScrollPosition(() => {
    beforeChange?.();
    // The header's form has the id by which the server tells a repeated form from a new one.
    for (const part of ["main", ".site-header"]) {
      const [present, wanted] = [document.querySelector(part), drawn.querySelector(part)];
      if (present && wanted) patch(present, wanted);
    }
  });
  history.replaceState(null, "", response.url);
  document.dispatchEvent(new Event("addresschange"));
  return true;
}

export function followLinksInPlace(): void {
  document.addEventListener("click", (event) => {
    const link = (event.target as Element).closest<HTMLAnchorElement>("a[data-in-place], a.add-comment");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    link.closest(".popover")?.removeAttribute("open");
    inTurn(async () => {
      if (link.dataset.inPlace !== "") await moveNewThread(link.href);
      else if (!(await loadInPlace(link.href))) location.assign(link.href);
    });
  });
}

/** Its text follows as a draft. */
export async function moveNewThread(address: string): Promise<void> {
  const isLoaded = await loadInPlace(address, undefined, () => document.querySelector("#new-thread")?.remove());
  if (!isLoaded) location.assign(address);
  const thread = document.querySelector("#new-thread");
  if (thread) offerDrafts(thread);
  thread?.querySelector("textarea")?.focus();
}
